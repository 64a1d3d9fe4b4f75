#pragma once

#include <string>
#include <vector>

namespace gfxcheck {

// What the operating systems call things, and what they can do.
struct OperatingSystem {
  const char* name;
  const char* program_suffix;
  const char* null_device;
  // What a user types to get the SHA-256 of a file.
  const char* digest_command;
  // The variable that lists where a program's libraries are looked for, and what parts such lists.
  const char* library_path;
  const char* list_separator;
  const char* vulkan_loader;
  const char* cuda_driver;
  // Links, the right to run a file, and /bin/sh.
  bool has_posix_files;
  // A library can be put into another program as it starts.
  bool can_preload;
};

extern const OperatingSystem os;

// Call it first in main. It gives the arguments after the program's name, in UTF-8.
std::vector<std::string> start_program(int count, char** arguments);

// No library gets to run its clean-up.
[[noreturn]] void exit_at_once(int status);

// Refuses `feature` anywhere else. `instead` is a sentence.
void require_linux(std::string_view feature, std::string_view instead);

}  // namespace gfxcheck
