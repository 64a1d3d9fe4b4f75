#pragma once

#include "matrix/cells.hpp"

namespace gfxcheck {

struct PrunedRun {
  std::string cell_id;
  // The run's folder. If the report is not in CELL/NUMBER/, it is only the report's file.
  fs::path path;
  uint64_t bytes = 0;
};

// What `matrix prune` would remove.
struct PrunePlan {
  // In the order of removal.
  std::vector<PrunedRun> runs;
  size_t kept = 0;
  // Reports that are of none of the cells, and so are left alone.
  size_t others = 0;
  // These are left alone too.
  Words unreadable;
  // What an earlier prune left when it was stopped.
  std::vector<fs::path> half_removed;
  // Real paths. A folder that holds one of them is never removed.
  std::set<fs::path> protected_paths;
};

// It changes nothing on disk.
PrunePlan plan_prune(const std::vector<Cell>& cells, const Words& places, size_t latest);

// Each run vanishes at once, so that no reader sees half of one.
void carry_out(const PrunePlan& plan);

}  // namespace gfxcheck
