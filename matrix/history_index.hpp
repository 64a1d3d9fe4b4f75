#pragma once

#include "report/report_set.hpp"
#include "support/database.hpp"
#include "support/file_lock.hpp"

namespace gfxcheck {

// An SQLite index over the reports of a matrix's cells. The reports are the record: an index that
// is lost, damaged or of an earlier version is made again from them. A later release's is refused.
// One process at a time has it, since each fills it with its own reports.
class HistoryIndex {
public:
  explicit HistoryIndex(const fs::path& file);

  // Afterwards the index holds these files and no others. It reads only those that have changed, and returns
  // those that can't be read.
  std::vector<UnreadableFile> update(const ReportFiles& found);

  // From the oldest to the newest.
  std::vector<RunSummary> runs_of(const std::string& cell_id);

private:
  FileLock lock_;
  Database database_;
};

}  // namespace gfxcheck
