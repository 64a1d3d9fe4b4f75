#pragma once

#include <functional>
#include <optional>
#include <span>

#include "matrix/history_index.hpp"

namespace gfxcheck {

// The stored runs in some folders, a cell at a time.
class RunStore {
public:
  // With an index, only the reports that have changed are read. An empty `index_file` means that there is to
  // be no index.
  RunStore(const Words& places, const fs::path& index_file);

  const std::vector<UnreadableFile>& unreadable() const { return reports_.unreadable; }
  Words unreadable_messages() const { return reports_.unreadable_messages(); }

  // From the oldest to the newest. The next call may free them.
  std::vector<const RunSummary*> runs_of(const std::string& cell_id);

private:
  std::optional<HistoryIndex> index_;
  ReportSet reports_;
  // Without an index, this points into `reports_`.
  std::map<std::string, std::vector<const RunSummary*>> by_cell_;
};

}  // namespace gfxcheck
