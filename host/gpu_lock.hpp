#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "support/file_lock.hpp"

namespace gfxcheck {

// Keeps every other gfxcheck on this machine, whoever runs it, off some GPUs. The lock files are in
// GFXCHECK_LOCK_DIR, else in a folder that all users share. A thread may take what it already holds.
class GpuLocks {
public:
  GpuLocks() = default;
  // It takes them in the order of their names, so that two runs can't each wait for the other. Runs get a GPU
  // in the order in which they asked. `on_wait` gets a sentence that says who has it.
  GpuLocks(const std::set<std::string>& gpus,
           const std::function<void(const std::string& sentence)>& on_wait);

private:
  class Turn;
  std::vector<std::shared_ptr<Turn>> held_;
};

// A mark beside a GPU's lock, for whoever takes it next: the last run on it hung.
void mark_as_hung(const std::string& gpu);
bool is_marked_as_hung(const std::string& gpu);
void clear_hung_mark(const std::string& gpu);

}  // namespace gfxcheck
