#include <clocale>
#include <csignal>
#include <cstdlib>

#include "support/operating_system.hpp"

namespace gfxcheck {

const OperatingSystem os{.name = "Linux",
                         .program_suffix = "",
                         .null_device = "/dev/null",
                         .digest_command = "sha256sum",
                         .library_path = "LD_LIBRARY_PATH",
                         .list_separator = ":",
                         .vulkan_loader = "libvulkan.so.1",
                         .cuda_driver = "libcuda.so.1",
                         .has_posix_files = true,
                         .quote_in_quotes = R"('\'')"};

std::vector<std::string> start_program(int count, char** arguments) {
  // libarchive gives the names in a zip in this encoding.
  static_cast<void>(std::setlocale(LC_CTYPE, "C.UTF-8"));
  // If it is inherited as ignored, children vanish with no status, and would be taken for hung.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  return {arguments + 1, arguments + count};
}

bool was_started_by_click() {
  return false;
}

bool open_for_user(const std::string& /*file*/) {
  return false;
}

void exit_at_once(int status) {
  std::_Exit(status);
}

void require_linux(std::string_view /*feature*/, std::string_view /*instead*/) {}

}  // namespace gfxcheck
