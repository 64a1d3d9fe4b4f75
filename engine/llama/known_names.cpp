#include "engine/llama/known_names.hpp"

#include <algorithm>

#include "host/rocm.hpp"
#include "model/picture.hpp"
#include "support/text.hpp"

namespace gfxcheck::llama {
namespace {

// Only a file that has `neighbour` can show that a name is missing. Any other may be a script, or packed.
bool is_missing(const std::string& name, const std::string& neighbour, const Build& build) {
  std::vector<fs::path> files{build.server()};
  std::ranges::copy_if(build.libraries, std::back_inserter(files), [](const fs::path& library) {
    const std::string stem = library_stem(library.filename().string());
    return stem == "llama" || stem == "ggml-base" || stem == "mtmd";
  });
  bool has_table = false;
  for (const fs::path& path : files) {
    const MappedFile file(path);
    if (const std::string_view contents = text_of(file.bytes()); contains(contents, neighbour + '\0')) {
      if (contains(contents, name + '\0')) {
        return false;
      }
      has_table = true;
    }
  }
  return has_table;
}

}  // namespace

std::optional<std::string> unknown_name_in(const Gguf& model, const Build& build) {
  if (is_missing(model.architecture(), "starcoder2", build)) {
    return "the architecture " + model.architecture();
  }
  if (const Gguf* projector = model.projector()) {
    if (const std::string type = projector_type(projector->metadata()); is_missing(type, "idefics3", build)) {
      return "the projector " + type;
    }
  }
  for (const Format* format : model.formats()) {
    if (lacks_format(build, *format)) {
      return fmt::format("the weight format {}", format->name);
    }
  }
  return std::nullopt;
}

bool lacks_format(const Build& build, const Format& format) {
  // Every build that we support has the formats up to this one.
  const auto last_old_id = find_format("BF16")->id;
  const std::string name = lower_case(std::string(format.name));
  // "q1_0" is also the end of "tq1_0". So where a build exports its decoders, their names tell more.
  return (format.id > last_old_id && is_missing(name, "iq4_xs", build)) ||
         (format.is_optional && is_missing("dequantize_row_" + name, "dequantize_row_iq4_xs", build));
}

bool lacks_sparse_attention(const Build& build) {
  return is_missing("LIGHTNING_INDEXER", "FLASH_ATTN_EXT", build);
}

}  // namespace gfxcheck::llama
