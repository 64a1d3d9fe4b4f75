#pragma once

#include <cstdint>
#include <filesystem>
#include <set>

// What Linux tells about a running process. The relay uses this too, so it needs only the standard library.
namespace gfxcheck {

// Counters that only move while a process does something.
struct Activity {
  uint64_t processor_ticks = 0;
  uint64_t page_faults = 0;
};

// Summed over a process group.
Activity group_activity(int group);

// The libraries that a process has loaded by now.
std::set<std::filesystem::path> libraries_of_process(int process);

}  // namespace gfxcheck
