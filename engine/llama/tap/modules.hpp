#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include <windows.h>
// It must come after windows.h.
#include <psapi.h>

// The DLLs in this process. Only for *_windows.cpp.
namespace gfxcheck::tap {

class Modules {
public:
  Modules() {
    DWORD bytes = 0;
    EnumProcessModules(GetCurrentProcess(), handles_.data(), sizeof handles_, &bytes);
    count_ = std::min(handles_.size(), bytes / sizeof(HMODULE));
  }

  // The first is the program itself.
  std::span<const HMODULE> libraries() const { return std::span(handles_).first(count_).subspan(1); }

private:
  std::array<HMODULE, 1024> handles_{};
  size_t count_ = 0;
};

// MinGW puts "lib" before a DLL's name, and MSVC and Clang do not.
inline bool is_of_llama(HMODULE module) {
  std::array<char, MAX_PATH> base{};
  GetModuleBaseNameA(GetCurrentProcess(), module, base.data(), base.size());
  std::string_view name = CharLowerA(base.data());
  name.remove_prefix(name.starts_with("lib") ? 3 : 0);
  return name.starts_with("llama") || name.starts_with("ggml") || name.starts_with("mtmd");
}

inline void* exported_by(HMODULE module, const char* name) {
  return module != nullptr ? reinterpret_cast<void*>(GetProcAddress(module, name)) : nullptr;
}

}  // namespace gfxcheck::tap
