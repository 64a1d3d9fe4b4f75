#pragma once

#include <string>

#include <sys/stat.h>

// What gfxcheck and its relay say to each other. The relay is the program that a wrapper starts:
//
//   WRAPPER... gfxcheck-relay SOCKET [PROGRAM ARGUMENT...]
//
// A container passes on no descriptors, variables or signals, but a socket in a shared folder reaches it. The
// relay connects to SOCKET twice. The first connection carries the messages below, and the second becomes the
// program's channel. With no PROGRAM, the relay only describes the place where it runs.
//
//   message := kind text NUL
namespace gfxcheck::relay {

enum class Request : char {
  // NAME=VALUE, as the wrapper gave it when the relay described its place.
  usual_variable = 'u',
  // NAME=VALUE, as the program is to get it.
  variable = 'v',
  channel_variable = 'c',
  working_folder = 'w',
  // STAMP PATH. The relay must see the same file there.
  needed_path = 'p',
  // The name of a library to look for.
  library = 'l',
  // This ends the requests above.
  start = 's',
  tell_activity = 'a',
  tell_libraries = 'b',
  stop = 'q',
};

enum class Reply : char {
  variable = 'v',
  // The name of the relay's network namespace.
  network = 'n',
  missing_library = 'l',
  missing_path = 'm',
  different_path = 'd',
  // The system's reason.
  cannot_start = 'f',
  // The program runs, or the description is complete.
  started = 's',
  // TICKS FAULTS
  activity = 'a',
  loaded_library = 'b',
  // The number of the program's exit status, or of the signal that ended it.
  exited = 'x',
  signalled = 'k',
};

template <class Kind>
std::string message(Kind kind, const std::string& text = "") {
  return static_cast<char>(kind) + text + '\0';
}

// A container may have a file of its own at the same path. Inode numbers differ between mounts, so they can't
// tell. The stamp is empty if there is no file.
inline std::string stamp_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    return "";
  }
  return S_ISREG(status.st_mode) ? std::to_string(status.st_size) + "@" + std::to_string(status.st_mtime)
                                 : "-";
}

inline constexpr const char* network_link = "/proc/self/ns/net";

}  // namespace gfxcheck::relay
