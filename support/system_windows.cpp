#include <array>
#include <thread>

#include <re2/re2.h>

#include "support/stopwatch.hpp"
#include "support/system.hpp"
#include "support/win32.hpp"

namespace gfxcheck {

// Names are in upper case, since Windows takes Path and PATH for one.
Environment current_environment() {
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                           FreeEnvironmentStringsW);
  Environment environment;
  for (std::wstring_view entry = block.get(); !entry.empty(); entry = entry.end() + 1) {
    if (const size_t equals = entry.find(L'='); equals != 0 && equals != std::wstring_view::npos) {
      std::wstring name(entry.substr(0, equals));
      environment.emplace(win32::narrow(CharUpperW(name.data())), win32::narrow(entry.substr(equals + 1)));
    }
  }
  return environment;
}

std::optional<std::string> environment_variable(const std::string& name) {
  const wchar_t* value = _wgetenv(win32::wide(name).c_str());
  return value != nullptr && *value != L'\0' ? std::optional(win32::narrow(value)) : std::nullopt;
}

std::optional<std::string> take_environment_variable(const std::string& name) {
  std::optional<std::string> value = environment_variable(name);
  SetEnvironmentVariableA(name.c_str(), nullptr);
  return value;
}

int own_process_id() {
  return static_cast<int>(GetCurrentProcessId());
}

fs::path own_program() {
  return win32::modules_of(GetCurrentProcess()).at(0);
}

fs::path install_root() {
  return own_program().parent_path();
}

std::optional<fs::path> home_folder() {
  return environment_variable("USERPROFILE");
}

std::vector<std::string> user_names() {
  std::array<wchar_t, 257> name{};
  DWORD size = name.size();
  GetUserNameW(name.data(), &size);
  return {win32::narrow(name.data()), environment_variable("USERNAME").value_or("")};
}

std::vector<std::string> machine_names() {
  std::array<wchar_t, 257> name{};
  DWORD size = name.size();
  GetComputerNameExW(ComputerNameDnsFullyQualified, name.data(), &size);
  return {win32::narrow(name.data()), environment_variable("COMPUTERNAME").value_or(""),
          environment_variable("USERDOMAIN").value_or("")};
}

std::optional<fs::path> user_cache_folder() {
  return environment_variable("LOCALAPPDATA");
}

// A reader, often a virus scanner, keeps a file from being replaced for as long as it has it open.
std::optional<fs::path> trusted_certificates() {
  return std::nullopt;
}

void move_into_place(const fs::path& from, const fs::path& to) {
  constexpr double timeout_seconds = 5;
  for (const Stopwatch waited; MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) == 0;) {
    const DWORD cause = GetLastError();
    if (waited.seconds() > timeout_seconds ||
        (cause != ERROR_ACCESS_DENIED && cause != ERROR_SHARING_VIOLATION)) {
      throw trouble("cannot write {}: {}. Close the program that has it open.", to.string(),
                    win32::message_of(cause));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

std::string file_stamp(const fs::path& path) {
  const win32::Handle file = win32::open_shared(path, FILE_READ_ATTRIBUTES);
  BY_HANDLE_FILE_INFORMATION identity{};
  FILE_BASIC_INFO times{};
  if (!file || GetFileInformationByHandle(file.get(), &identity) == 0 ||
      GetFileInformationByHandleEx(file.get(), FileBasicInfo, &times, sizeof times) == 0) {
    const std::string cause = win32::message_of();
    throw bad_input("cannot read {}: {}. Check the path.", path.string(),
                    fs::exists(path) ? cause : std::strerror(ENOENT));
  }
  return fmt::format("{} {}.{} {}.{} {} {}", identity.dwVolumeSerialNumber, identity.nFileIndexHigh,
                     identity.nFileIndexLow, identity.nFileSizeHigh, identity.nFileSizeLow,
                     times.LastWriteTime.QuadPart, times.ChangeTime.QuadPart);
}

std::optional<uint64_t> available_memory() {
  MEMORYSTATUSEX status{.dwLength = sizeof status};
  return GlobalMemoryStatusEx(&status) != 0 ? std::optional(status.ullAvailPhys) : std::nullopt;
}

// Windows' heap never keeps them.
void stop_keeping_freed_buffers() {}

int free_loopback_port() {
  [[maybe_unused]] static const int started = [] {
    WSADATA about{};
    return WSAStartup(MAKEWORD(2, 2), &about);
  }();
  sockaddr_in address{.sin_family = AF_INET};
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  int size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const SOCKET listener = socket(AF_INET, SOCK_STREAM, 0);
  const bool bound = bind(listener, generic, size) == 0 && getsockname(listener, generic, &size) == 0;
  const int cause = WSAGetLastError();
  closesocket(listener);
  if (!bound) {
    throw trouble("cannot open a port on loopback: {}. Bring the loopback interface up.",
                  win32::message_of(cause));
  }
  return ntohs(address.sin_port);
}

bool standard_error_is_terminal() {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) != 0 &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

bool matches_glob(const std::string& glob, const std::string& text) {
  static const RE2 piece(R"((?s)(\[[!^]?[^\]]+\]|\\.|.))");
  std::string pattern = "(?s)";
  re2::StringPiece rest(glob);
  for (std::string part; RE2::Consume(&rest, piece, &part);) {
    if (part == "*" || part == "?") {
      pattern += part == "*" ? ".*" : ".";
    } else if (part.size() > 1 && part.front() == '[') {
      pattern += part[1] == '!' ? "[^" + part.substr(2) : part;
    } else {
      pattern += RE2::QuoteMeta(part.size() > 1 && part.front() == '\\' ? part.substr(1) : part);
    }
  }
  return RE2::FullMatch(text, RE2(pattern, RE2::Quiet));
}

}  // namespace gfxcheck
