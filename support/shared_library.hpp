#pragma once

#include <string>
#include <vector>

namespace gfxcheck {

// A library loaded at run time, and never unloaded: GPU runtimes crash when they are.
class SharedLibrary {
public:
  // A path, or a name for the system to look for. Throws the system's own message.
  explicit SharedLibrary(const std::string& name);

  // Throws if there is no such function.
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
