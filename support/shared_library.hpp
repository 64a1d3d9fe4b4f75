#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace gfxcheck {

// A library loaded at run time, and never unloaded: GPU runtimes crash when they are.
class SharedLibrary {
public:
  // In the system's own words.
  struct Missing : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  // A path, or a name for the system to look for.
  explicit SharedLibrary(const std::string& name);

  template <class Signature>
  Signature* function(const std::string& name) const {
    return reinterpret_cast<Signature*>(symbol(name));
  }

private:
  void* symbol(const std::string& name) const;

  void* handle_;
};

// The files of all the libraries in this process.
std::vector<std::string> loaded_libraries();

}  // namespace gfxcheck
