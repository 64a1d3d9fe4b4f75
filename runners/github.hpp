#pragma once

#include "matrix/cells.hpp"

namespace gfxcheck {

// For a job's runs-on.
Words runner_labels(const Cell& cell);

// For strategy.matrix. The cells of one target that have the same labels share a job, as do audits.
Json github_jobs(const std::vector<Cell>& cells);

// Lines for $GITHUB_OUTPUT: `matrix`, `count` of its jobs, and `pins`, the releases that every job must use.
std::string github_outputs(const Matrix& matrix, const std::vector<Cell>& cells);

}  // namespace gfxcheck
