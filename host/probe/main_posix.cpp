#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include <dlfcn.h>

#include "probe.hpp"

namespace gfxcheck::probe {
namespace {

std::FILE* results = nullptr;

}  // namespace

void say(std::initializer_list<std::string> fields) {
  std::string line;
  for (std::string field : fields) {
    std::ranges::replace_if(field, [](char letter) { return letter == '\t' || letter == '\n'; }, ' ');
    // The space keeps an empty field in its place.
    line += field + " \t";
  }
  line.back() = '\n';
  if (std::fputs(line.c_str(), results) < 0 || std::fflush(results) != 0) {
    std::_Exit(EXIT_FAILURE);
  }
}

void* load_library(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  if (library == nullptr) {
    say({"problem", dlerror()});
  }
  return library;
}

void* find_symbol(void* library, const char* name) {
  return dlsym(library, name);
}

}  // namespace gfxcheck::probe

int main(int count, char** arguments) {
  namespace probe = gfxcheck::probe;
  probe::results = count >= 3 ? std::fopen(arguments[1], "w") : nullptr;
  if (probe::results == nullptr) {
    return EXIT_FAILURE;
  }
  std::string_view(arguments[2]) == "hip" && count == 4 ? probe::ask_hip(arguments[3]) : probe::ask_vulkan();
  // Drivers also crash while unloading, which tells nothing.
  std::_Exit(EXIT_SUCCESS);
}
