#pragma once

#include "matrix/run_store.hpp"
#include "runners/cell_folder.hpp"
#include "runners/follow_up.hpp"
#include "validation/progress.hpp"

namespace gfxcheck {

// The runs in `places`, read when they are first needed. An empty `index_file` means that there is to be no
// index.
class PastRuns {
public:
  PastRuns(Words places, fs::path index_file, Progress& progress)
      : places_(std::move(places)), index_file_(std::move(index_file)), progress_(progress) {}

  RunStore& store();

private:
  Words places_;
  fs::path index_file_;
  Progress& progress_;
  std::optional<RunStore> store_;
};

// After `cells` have run, judges each again by all its runs, as the gate would. So an earlier failure of the
// same build still counts. Returns what is new in their histories.
News review_run(const std::vector<Cell>& cells, const RunOptions& options, PastRuns& past,
                MatrixResult& result);

}  // namespace gfxcheck
