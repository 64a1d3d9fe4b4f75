#include "engine/llama/switches.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "host/backend.hpp"
#include "host/runtime.hpp"
#include "support/mapped_file.hpp"
#include "support/text.hpp"

namespace gfxcheck::llama {

std::set<std::string> switches_in(const Build& build, const std::string& device) {
  // Each of these takes the most exact of its choices. The others take 1.
  const std::map<std::string, std::string> values{{"GGML_CUDA_CUBLAS_COMPUTE_TYPE", "f32"},
                                                  {"GGML_CUDA_MMQ_PREC", "q8"}};
  // The HIP back end is built from the CUDA one, and reads the same variables.
  const std::map<std::string, std::string> families{{backend::cpu, "CPU"}, {backend::vulkan, "VK"}};
  const auto family = families.find(backend::of_device(device));
  const RE2 name(
      fmt::format(R"(\x00(LLAMA_\w+_DISABLE|GGML_{}_(?:(?:DISABLE|NO|FORCE_CUBLAS|FORCE_MM)\w*|\w+_DISABLE|)"
                  R"(CUBLAS_COMPUTE_TYPE|MMQ_PREC))\b)",
                  family != families.end() ? family->second : "CUDA"),
      RE2::Latin1);
  std::vector<fs::path> files = build.libraries;
  files.push_back(build.server());
  std::set<std::string> found;
  for (const fs::path& path : files) {
    const MappedFile file(path);
    const std::string_view contents = text_of(file.bytes());
    re2::StringPiece rest(contents.data(), contents.size());
    for (std::string variable; RE2::FindAndConsume(&rest, name, &variable);) {
      if (variable.starts_with("GGML_") || is_llama_switch(variable)) {
        found.insert(fmt::format("{}={}", variable, values.contains(variable) ? values.at(variable) : "1"));
      }
    }
  }
  return found;
}

bool has_row_split(const Build& build) {
  // llama.cpp asks a back end for a function of this name. A static build has both in one file, so there it
  // is a guess.
  const auto offers_split = [](const fs::path& file) {
    return contains(text_of(MappedFile(file).bytes()), "ggml_backend_split_buffer_type");
  };
  if (build.libraries.empty()) {
    return offers_split(build.server());
  }
  return std::ranges::any_of(build.libraries, [&](const fs::path& library) {
    return contains(library.filename().string(), "ggml-") && offers_split(library);
  });
}

}  // namespace gfxcheck::llama
