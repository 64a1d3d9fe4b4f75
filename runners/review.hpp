#pragma once

#include "runners/cell_folder.hpp"
#include "runners/follow_up.hpp"
#include "validation/progress.hpp"

namespace gfxcheck {

// After `cells` have run, judges each again by all its runs in `places`, as the gate would. So an earlier
// failure of the same build still counts. Returns what is new in their histories. An empty `index_file` means
// that there is to be no index.
News review_run(const std::vector<Cell>& cells, const RunOptions& options, const Words& places,
                const fs::path& index_file, MatrixResult& result, Progress& progress);

}  // namespace gfxcheck
