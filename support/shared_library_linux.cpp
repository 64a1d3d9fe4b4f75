#include <dlfcn.h>
#include <link.h>

#include "support/shared_library.hpp"

namespace gfxcheck {

SharedLibrary::SharedLibrary(const std::string& name) : handle_(dlopen(name.c_str(), RTLD_NOW)) {
  if (handle_ == nullptr) {
    throw Missing(dlerror());
  }
}

void* SharedLibrary::symbol(const std::string& name) const {
  void* found = dlsym(handle_, name.c_str());
  if (found == nullptr) {
    throw Missing(dlerror());
  }
  return found;
}

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> files;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* list) {
        if (library->dlpi_name[0] == '/') {
          static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
        }
        return 0;
      },
      &files);
  return files;
}

}  // namespace gfxcheck
