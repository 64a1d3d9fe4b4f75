#pragma once

#include "runners/cell_runner.hpp"

namespace gfxcheck {

// Where one cell at a time can run: a GPU, or the processor.
struct Lane {
  std::string gpu;
  // A gfx target, or `software_target`, which takes the audits too.
  std::string target;
};

// The GPUs that this process may use, and then the processor.
std::vector<Lane> lanes_of_machine();

bool can_run(const Lane& lane, const Cell& cell);

// Lanes run in parallel. A cell that none of them is for is left, unless `insists`.
MatrixResult run_locally(const std::vector<Cell>& cells, bool insists, const RunOptions& options,
                         Progress& progress);

}  // namespace gfxcheck
