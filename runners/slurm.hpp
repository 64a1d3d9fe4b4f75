#pragma once

#include "runners/cell_runner.hpp"

namespace gfxcheck {

// For sbatch.
Words slurm_options(const Cell& cell);

// Submits a job array for each set of options, with a task for each cell that has no verdict yet, and
// waits for them. The nodes must see this program, the matrix and `options.out` at the same paths.
MatrixResult run_on_slurm(const std::vector<Cell>& cells, const Words& pins, const RunOptions& options,
                          Progress& progress);

}  // namespace gfxcheck
