#include <clocale>
#include <cstdio>

#include <fcntl.h>
#include <io.h>

#include "support/error.hpp"
#include "support/operating_system.hpp"
#include "support/win32.hpp"

namespace gfxcheck {

const OperatingSystem os{.name = "Windows",
                         .program_suffix = ".exe",
                         .null_device = "NUL",
                         .digest_command = "Get-FileHash",
                         .library_path = "PATH",
                         .list_separator = ";",
                         .vulkan_loader = "vulkan-1.dll",
                         .cuda_driver = "nvcuda.dll",
                         .has_posix_files = false,
                         .quote_in_quotes = "''"};

std::vector<std::string> start_program(int /*count*/, char** /*arguments*/) {
  // Children inherit this, so neither a crash nor a missing DLL waits for a click.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  // libarchive gives the names in a zip in this encoding, which the manifest makes UTF-8.
  static_cast<void>(std::setlocale(LC_CTYPE, ""));
  for (std::FILE* stream : {stdin, stdout, stderr}) {
    // A console needs text mode to end a line that is typed.
    if (_isatty(_fileno(stream)) == 0) {
      _setmode(_fileno(stream), _O_BINARY);
    }
  }
  static_cast<void>(std::setvbuf(stderr, nullptr, _IONBF, 0));
  int count = 0;
  const std::unique_ptr<wchar_t*, decltype(&LocalFree)> wide(CommandLineToArgvW(GetCommandLineW(), &count),
                                                             LocalFree);
  std::vector<std::string> words;
  std::transform(wide.get() + 1, wide.get() + count, std::back_inserter(words), win32::narrow);
  return words;
}

bool was_started_by_click() {
  DWORD process = 0;
  DWORD mode = 0;
  return GetConsoleProcessList(&process, 1) == 1 &&
         GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &mode) != 0;
}

bool open_for_user(const std::string& file) {
  constexpr INT_PTR highest_error = 32;
  return reinterpret_cast<INT_PTR>(ShellExecuteW(nullptr, L"open", win32::wide(file).c_str(), nullptr,
                                                 nullptr, SW_SHOWNORMAL)) > highest_error;
}

void exit_at_once(int status) {
  TerminateProcess(GetCurrentProcess(), status);
  std::_Exit(status);
}

void require_linux(std::string_view feature, std::string_view instead) {
  throw bad_input("{} is not available on Windows. {}", feature, instead);
}

}  // namespace gfxcheck
