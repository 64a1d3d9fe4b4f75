// Takes the place of llama-server.exe, which only calls one function of llama-server-impl.dll. It loads that
// DLL, and points the build's imports at the hooks that the tap and the tracer export. So nothing is injected
// into another process.

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "../../child/protocol.hpp"
#include "../tracer/record.hpp"
#include "modules.hpp"

namespace gfxcheck::tap {
namespace {

namespace fs = std::filesystem;

fs::path server_library() {
  const char* path = std::getenv(child::server_library_variable);
  return path != nullptr ? path : "";
}

void* function_of_build(const char* name) {
  const Modules loaded;
  for (HMODULE module : loaded.libraries()) {
    if (void* function = is_of_llama(module) ? exported_by(module, name) : nullptr) {
      return function;
    }
  }
  return nullptr;
}

// ggml would look for its back ends beside this program.
void load_backends_of_build() {
  const auto load =
      reinterpret_cast<void (*)(const char*)>(function_of_build("ggml_backend_load_all_from_path"));
  load(server_library().parent_path().string().c_str());
}

void* hook_for(const char* name, std::span<const HMODULE> hook_libraries) {
  if (std::string_view(name) == "ggml_backend_load_all") {
    return reinterpret_cast<void*>(&load_backends_of_build);
  }
  for (HMODULE library : hook_libraries) {
    if (void* hook = exported_by(library, name)) {
      return hook;
    }
  }
  return nullptr;
}

template <class T>
T* at(HMODULE module, size_t offset) {
  return reinterpret_cast<T*>(reinterpret_cast<char*>(module) + offset);
}

void redirect_imports(HMODULE module, std::span<const HMODULE> hook_libraries) {
  const auto* headers = at<IMAGE_NT_HEADERS>(module, at<IMAGE_DOS_HEADER>(module, 0)->e_lfanew);
  const DWORD table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  for (auto* library = at<IMAGE_IMPORT_DESCRIPTOR>(module, table); table != 0 && library->Name != 0;
       ++library) {
    auto* slot = at<void*>(module, library->FirstThunk);
    for (auto* entry = at<IMAGE_THUNK_DATA>(module, library->OriginalFirstThunk);
         library->OriginalFirstThunk != 0 && entry->u1.AddressOfData != 0; ++entry, ++slot) {
      void* hook =
          IMAGE_SNAP_BY_ORDINAL(entry->u1.Ordinal)
              ? nullptr
              : hook_for(at<IMAGE_IMPORT_BY_NAME>(module, entry->u1.AddressOfData)->Name, hook_libraries);
      if (DWORD was = 0; hook != nullptr &&
                         VirtualProtect(static_cast<void*>(slot), sizeof(void*), PAGE_READWRITE, &was) != 0) {
        *slot = hook;
        VirtualProtect(static_cast<void*>(slot), sizeof(void*), was, &was);
      }
    }
  }
}

int lacks(const char* what) {
  static_cast<void>(std::fprintf(stderr, "gfxcheck tap: this build has no %s\n", what));
  return EXIT_FAILURE;
}

int run_server(int count, char** arguments) {
  const std::array hook_libraries{
      LoadLibraryA(GFXCHECK_TAP_NAME),
      std::getenv(tracer::file_variable) != nullptr ? LoadLibraryA(GFXCHECK_TRACER_NAME) : nullptr};
  // So that a DLL beside the server wins over the system's, as it does for llama-server.exe.
  SetDllDirectoryW(server_library().parent_path().c_str());
  HMODULE server = LoadLibraryW(server_library().c_str());
  // It is a C++ function. These are its names in MSVC's ABI, which Clang follows on Windows, and in MinGW's.
  void* entry = exported_by(server, "?llama_server@@YAHHPEAPEAD@Z");
  entry = entry != nullptr ? entry : exported_by(server, "_Z12llama_serveriPPc");
  if (entry == nullptr) {
    return lacks("llama_server");
  }
  if (function_of_build("ggml_backend_load_all_from_path") == nullptr) {
    return lacks("ggml_backend_load_all_from_path");
  }
  const Modules loaded;
  for (HMODULE module : loaded.libraries()) {
    if (is_of_llama(module)) {
      redirect_imports(module, hook_libraries);
    }
  }
  return reinterpret_cast<int (*)(int, char**)>(entry)(count, arguments);
}

}  // namespace
}  // namespace gfxcheck::tap

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): gfxcheck reports a crash.
  return gfxcheck::tap::run_server(count, arguments);
}
