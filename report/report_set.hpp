#pragma once

// Finding and reading the reports that a user points to. A report that is passed over may hold a failure, so
// nothing that may be one is passed over in silence.

#include <vector>

#include "report/run_summary.hpp"

namespace gfxcheck {

struct ReportFiles {
  // Every JSON file that may be a report.
  std::vector<fs::path> files;
  // The folders of bisections. The reports of their steps are not in `files`.
  std::vector<fs::path> bisections;
  // Links that lead nowhere. They may once have led to reports.
  std::vector<fs::path> broken_links;
  // Where the other links lead.
  std::vector<fs::path> link_targets;
  // The folders that `matrix prune` had not finished removing. Their reports are not in `files`.
  std::vector<fs::path> half_removed;
};

// `matrix prune` adds this to a folder's name before it removes the folder.
inline constexpr std::string_view pruned_suffix = ".gfxcheck-pruned";

// Each place is a file, or a folder to search. Links are followed.
ReportFiles find_reports(const Words& places);

struct UnreadableFile {
  fs::path path;
  std::string message;
};

struct ReportSet {
  // From the oldest to the newest.
  std::vector<RunSummary> runs;
  std::vector<UnreadableFile> unreadable;

  Words unreadable_messages() const;
  // By the cell's id, each from the oldest to the newest.
  std::map<std::string, std::vector<const RunSummary*>> by_cell() const;
  // Puts `runs` in order.
  void sort();
};

// `problems` has, for each file that was found, why it could not be read, or else nothing. A file that is
// gone, or that is a matrix file or a policy with comments, is no damaged report.
std::vector<UnreadableFile> unreadable_among(const ReportFiles& found, const Words& problems);

ReportSet read_reports(const ReportFiles& found);

}  // namespace gfxcheck
