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
  // How its usual shell, sh or PowerShell, writes ' inside single quotes.
  const char* quote_in_quotes;
};

extern const OperatingSystem os;

// Call it first in main. It gives the arguments after the program's name, in UTF-8.
std::vector<std::string> start_program(int count, char** arguments);

// Whether the program has a window of its own, which closes when it ends. That is so after a double click.
bool was_started_by_click();
// With the program that the user has chosen for such files. False if there is none.
bool open_for_user(const std::string& file);

// No library gets to run its clean-up.
[[noreturn]] void exit_at_once(int status);

// Refuses `feature` anywhere else. `instead` is a sentence.
void require_linux(std::string_view feature, std::string_view instead);

}  // namespace gfxcheck
