#include "matrix/run_store.hpp"

namespace gfxcheck {

RunStore::RunStore(const Words& places, const fs::path& index_file) {
  const ReportFiles found = find_reports(places);
  if (index_file.empty()) {
    reports_ = read_reports(found);
    by_cell_ = reports_.by_cell();
  } else {
    reports_.unreadable = index_.emplace(index_file).update(found);
  }
}

std::vector<const RunSummary*> RunStore::runs_of(const std::string& cell_id) {
  if (!index_) {
    return by_cell_[cell_id];
  }
  reports_.runs = index_->runs_of(cell_id);
  return reports_.by_cell()[cell_id];
}

}  // namespace gfxcheck
