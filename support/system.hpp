#pragma once

#include <map>
#include <optional>
#include <string>

#include "support/files.hpp"
#include "support/operating_system.hpp"

// Small questions that each operating system answers in its own way.
namespace gfxcheck {

using Environment = std::map<std::string, std::string>;

Environment current_environment();

// An empty variable counts as unset.
std::optional<std::string> environment_variable(const std::string& name);

// Also removes it, so that no child inherits it. Call this before any thread starts.
std::optional<std::string> take_environment_variable(const std::string& name);

// Puts `entry` first in a list variable such as PATH.
void prepend_to_list(Environment& environment, const std::string& name, const std::string& entry);

std::vector<fs::path> program_search_path();
// On that path. Refuses a program that is not there.
fs::path find_program(const std::string& name);

int own_process_id();
fs::path own_program();
// The folder that holds all of gfxcheck.
fs::path install_root();
std::optional<fs::path> home_folder();

// Each way in which this user, and this machine, may be named.
std::vector<std::string> user_names();
std::vector<std::string> machine_names();

// The per-user folder under which programs keep caches.
std::optional<fs::path> user_cache_folder();
// The file of them, where the system has one. A packaged libcurl knows only the machine that it was built on.
std::optional<fs::path> trusted_certificates();

// Replaces `to`, at once.
void move_into_place(const fs::path& from, const fs::path& to);

// Changes whenever the file's contents may have, even if its modification time is put back.
std::string file_stamp(const fs::path& path);

// Memory that can be had without swapping, and within a container's or a job's limit.
std::optional<uint64_t> available_memory();

// From now on, a large buffer goes back to the system when it is freed.
void stop_keeping_freed_buffers();

// A port that was free on loopback a moment ago.
int free_loopback_port();

bool standard_error_is_terminal();

// `*`, `?` and `[...]`, as in a shell, except that `*` also matches `/`.
bool matches_glob(const std::string& glob, const std::string& text);

}  // namespace gfxcheck
