#include "matrix/run_store.hpp"

namespace gfxcheck {

RunStore::RunStore(const Words& places, const fs::path& index_file) {
  const ReportFiles found = find_reports(places);
  if (index_file.empty()) {
    reports_ = read_reports(found);
  } else {
    reports_.unreadable = index_.emplace(index_file).update(found);
  }
}

std::vector<const RunSummary*> RunStore::runs_of(const std::string& cell_id) {
  if (index_) {
    reports_.runs = index_->runs_of(cell_id);
  }
  std::vector<const RunSummary*> runs;
  for (const RunSummary& run : reports_.runs) {
    if (run.cell_id() == cell_id) {
      runs.push_back(&run);
    }
  }
  return runs;
}

}  // namespace gfxcheck
