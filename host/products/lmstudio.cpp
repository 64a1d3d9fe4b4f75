// LM Studio has a folder for each of its runtimes in extensions/backends/. The runtime's manifest names
// packages of libraries in vendor/, beside it. Its source is closed, so this follows what its users publish.

#include <algorithm>

#include <nlohmann/json.hpp>

#include "host/backend.hpp"
#include "host/machine.hpp"
#include "host/products/products.hpp"
#include "support/json_input.hpp"
#include "support/text.hpp"
#include "support/text_input.hpp"

namespace gfxcheck {
namespace {

ParsedJson read_lmstudio_file(const fs::path& file) {
  return parse_json(read_text(file, size_t{1} << 20U), file.string());
}

LlamaCopies lmstudio_copies_around(const ServerProgram& server, const Environment& /*environment*/) {
  const fs::path runtime = server.path.parent_path();
  if (!fs::exists(runtime / "backend-manifest.json")) {
    return {};
  }
  const ParsedJson manifest = read_lmstudio_file(runtime / "backend-manifest.json");
  const std::string framework = text_at(manifest, "/gpu/framework");
  LlamaCopy copy{server,
                 fmt::format("LM Studio ({} {})", framework.empty() ? backend::cpu : framework,
                             text_at(manifest, "/version")),
                 framework.empty() ? backend::cpu : backend::of_device(framework),
                 {runtime}};
  for (const std::string& name : texts_at(manifest, "/vendor_lib_package_names")) {
    const fs::path package = runtime.parent_path() / "vendor" / name;
    for (const fs::path& folder : {package, package / "bin"}) {
      if (fs::is_directory(folder)) {
        copy.library_path.push_back(folder);
      }
    }
  }
  return {copy};
}

fs::path lmstudio_home(const fs::path& user_home) {
  if (const auto pointed_at = read_fact(user_home / ".lmstudio-home-pointer")) {
    return *pointed_at;
  }
  const fs::path earlier_home = user_home / ".cache/lm-studio";
  return fs::exists(earlier_home) ? earlier_home : user_home / ".lmstudio";
}

// The folder's name of the runtime that the user has selected for GGUF models, or empty.
std::string selected_lmstudio_runtime(const fs::path& home) {
  const fs::path file = home / ".internal/backend-preferences-v1.json";
  if (!fs::exists(file)) {
    return "";
  }
  const ParsedJson preferences = read_lmstudio_file(file);
  for (const ParsedJson& preference : preferences) {
    if (text_at(preference, "/model_format") == "gguf") {
      return fmt::format("{}-{}", text_at(preference, "/name"), text_at(preference, "/version"));
    }
  }
  return "";
}

LlamaCopies installed_lmstudio_copies(const Environment& environment) {
  const std::optional<fs::path> user_home = home_folder();
  if (!user_home) {
    return {};
  }
  const fs::path home = lmstudio_home(*user_home);
  const std::string selected = selected_lmstudio_runtime(home);
  std::vector<fs::path> runtimes = list_folder(home / "extensions/backends");
  // Their names end in their versions, and the newest comes first.
  std::ranges::sort(runtimes, [](const fs::path& left, const fs::path& right) {
    const auto version = [](const fs::path& runtime) {
      return split(runtime.filename().string(), "-").back();
    };
    return is_naturally_before(version(right), version(left));
  });
  std::ranges::stable_partition(runtimes,
                                [&](const fs::path& runtime) { return runtime.filename() == selected; });
  LlamaCopies copies;
  for (const fs::path& runtime : runtimes) {
    const auto server = find_server((runtime / "llama-server").concat(os.program_suffix));
    if (!server && runtime.filename() == selected) {
      throw bad_input(
          "LM Studio's selected runtime, {}, has no llama-server. Update that runtime in LM Studio.",
          selected);
    }
    for (LlamaCopy& copy : server ? lmstudio_copies_around(*server, environment) : LlamaCopies()) {
      copy.is_passed_over_without_gpu = runtime.filename() != selected;
      copies.push_back(copy);
    }
  }
  return copies;
}

}  // namespace

const Product lmstudio_product{"lmstudio",
                               "LM Studio",
                               "",
                               "Download or update a llama.cpp runtime in LM Studio, as this user.",
                               installed_lmstudio_copies,
                               lmstudio_copies_around};

}  // namespace gfxcheck
