#include "host/backend.hpp"

#include <charconv>

#include "host/rocm.hpp"
#include "support/text.hpp"

namespace gfxcheck::backend {

std::string of_device(std::string_view name) {
  const std::string_view letters = name.substr(0, name.find_first_of("0123456789"));
  for (const char* known : {vulkan, rocm, cuda, cpu}) {
    if (lower_case(known) == lower_case(letters)) {
      return known;
    }
  }
  return std::string(letters);
}

size_t index_of_device(std::string_view name) {
  size_t index = 0;
  name.remove_prefix(of_device(name).size());
  std::from_chars(name.data(), name.data() + name.size(), index);
  return index;
}

std::vector<std::string> devices_behind(std::string_view name) {
  constexpr std::string_view meta = "Meta(";
  return name.starts_with(meta) ? split(name.substr(meta.size()), ",)") : Words{std::string(name)};
}

std::string of_library(std::string_view file_name) {
  static const std::map<std::string, std::string> by_stem{
      {"ggml-vulkan", vulkan}, {"ggml-hip", rocm}, {"ggml-cuda", cuda}};
  const auto known = by_stem.find(library_stem(file_name));
  return known != by_stem.end() ? known->second : "";
}

}  // namespace gfxcheck::backend
