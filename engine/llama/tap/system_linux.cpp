#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include "system.hpp"

namespace gfxcheck::tap {

void* next_function(const char* name) {
  return dlsym(RTLD_NEXT, name);
}

size_t write_some(int channel, const char* bytes, size_t size) {
  const ssize_t count = TEMP_FAILURE_RETRY(write(channel, bytes, size));
  return count > 0 ? count : 0;
}

size_t read_some(int channel, char* bytes, size_t size) {
  const ssize_t count = TEMP_FAILURE_RETRY(read(channel, bytes, size));
  return count > 0 ? count : 0;
}

void for_each_library(void (*visit)(const char* path)) {
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* visitor) {
        // Inside a wrapper, only this side can follow the links.
        std::array<char, PATH_MAX> real{};
        const bool is_file = std::strchr(library->dlpi_name, '/') != nullptr &&
                             realpath(library->dlpi_name, real.data()) != nullptr;
        reinterpret_cast<void (*)(const char*)>(visitor)(is_file ? real.data() : library->dlpi_name);
        return 0;
      },
      reinterpret_cast<void*>(visit));
}

void leave(int status) {
  _exit(status);
}

}  // namespace gfxcheck::tap
