#pragma once

#include <functional>

#include "runners/cell_folder.hpp"
#include "validation/progress.hpp"

namespace gfxcheck {

struct CellOutcome {
  CellResult result;
  // The cell was not run, since its GPU has not answered since an earlier one hung.
  bool gpu_is_silent = false;
};

// Runs a cell in this thread, unless its folder already has a verdict. `gpu` is the one to prefer.
// Our own trouble becomes the cell's result, so only an interruption is thrown.
CellOutcome run_cell(const Cell& cell, const std::string& gpu, const RunOptions& options, Progress& progress);

// The result of `work`, or else the trouble that it ran into.
CellResult or_trouble(const Cell& cell, const std::function<CellResult()>& work);

}  // namespace gfxcheck
