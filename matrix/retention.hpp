#pragma once

#include "matrix/gate.hpp"

namespace gfxcheck {

// The runs of a cell that can be removed with no change to what a gate or the history says, in a safe order:
// if the removal stops half way, no build has lost a failure and kept a pass.
//
// `runs` are the cell's, from the oldest to the newest. The `latest` newest are kept, and so are those in
// `protected_reports`. `wanted` is the cell as the matrix file has it now, if its build could be found.
std::vector<const RunSummary*> removable_runs(const Cell& cell, const std::optional<CellRecord>& wanted,
                                              std::span<const RunSummary* const> runs, size_t latest,
                                              const std::set<std::string>& protected_reports);

}  // namespace gfxcheck
