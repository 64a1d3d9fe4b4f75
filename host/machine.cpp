#include "host/machine.hpp"

#include <array>

#include "support/text.hpp"

namespace gfxcheck {

fs::path machine_root() {
  return environment_variable("GFXCHECK_SYSROOT").value_or("/");
}

bool is_machine_pretended() {
  return machine_root() != "/";
}

std::optional<std::string> read_fact(const fs::path& path) {
  std::string text(size_t{1} << 14U, '\0');
  std::ifstream file(path);
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  return file.is_open() && !file.bad() ? std::optional(trim(text)) : std::nullopt;
}

std::string_view name_of(Access access) {
  constexpr std::array<std::string_view, 4> names{"usable", "denied", "absent", "unknown"};
  return names.at(static_cast<size_t>(access));
}

std::vector<fs::path> library_path_of(const Environment& environment) {
  const auto list = environment.find(os.library_path);
  const std::vector<std::string> folders =
      split(list != environment.end() ? list->second : "", os.list_separator);
  return {folders.begin(), folders.end()};
}

}  // namespace gfxcheck
