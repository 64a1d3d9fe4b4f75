#include <cstdlib>
#include <string>
#include <vector>

#include "modules.hpp"
#include "system.hpp"

namespace gfxcheck::tap {
namespace {

// In the order in which Linux's loader would search them. The build's own are all loaded before any hook
// runs.
std::vector<HMODULE> modules_after_this_one() {
  std::vector<HMODULE> modules;
  HMODULE own = nullptr;
  GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                     reinterpret_cast<const char*>(&next_function), &own);
  if (HMODULE tracer = GetModuleHandleA(GFXCHECK_TRACER_NAME); tracer != own) {
    modules.push_back(tracer);
  }
  const Modules loaded;
  std::ranges::copy_if(loaded.libraries(), std::back_inserter(modules), is_of_llama);
  modules.push_back(GetModuleHandleA("msvcrt.dll"));
  return modules;
}

template <class Byte, class Transfer>
size_t transfer_some(int channel, Byte* bytes, size_t size, Transfer transfer) {
  constexpr size_t largest = size_t{1} << 18U;
  DWORD count = 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is a small number.
  return transfer(LongToHandle(channel), bytes, static_cast<DWORD>(std::min(size, largest)), &count,
                  nullptr) != 0
             ? count
             : 0;
}

}  // namespace

void* next_function(const char* name) {
  static const std::vector<HMODULE> modules = modules_after_this_one();
  for (HMODULE module : modules) {
    if (void* function = exported_by(module, name)) {
      return function;
    }
  }
  return nullptr;
}

size_t write_some(int channel, const char* bytes, size_t size) {
  return transfer_some(channel, bytes, size, WriteFile);
}

size_t read_some(int channel, char* bytes, size_t size) {
  return transfer_some(channel, bytes, size, ReadFile);
}

void for_each_library(void (*visit)(const char* path)) {
  constexpr DWORD longest_path = 1 << 15;
  std::string path(longest_path, '\0');
  const Modules loaded;
  for (HMODULE module : loaded.libraries()) {
    // The manifest of gfxcheck's program makes this UTF-8.
    GetModuleFileNameA(module, path.data(), longest_path);
    visit(path.c_str());
  }
}

void leave(int status) {
  TerminateProcess(GetCurrentProcess(), status);
  std::_Exit(status);
}

}  // namespace gfxcheck::tap
