#pragma once

#include <set>

#include "report/report.hpp"

namespace gfxcheck {

inline constexpr std::string_view report_file_name = "report.json";
inline constexpr std::string_view report_page_name = "report.html";
inline constexpr std::string_view junit_file_name = "junit.xml";

// Where a run leaves report.json, and the logs of the cases that did not pass.
class ReportFolder {
public:
  explicit ReportFolder(fs::path path) : path_(std::move(path)) {}

  // Moves the case's log into a file.
  void keep_log(CaseResult& result);
  void save(const Report& report) const;

private:
  fs::path path_;
  // Cases that failed to load together have the same log, and share its file.
  std::string last_log_;
  std::string last_log_file_;
  // In lower case, since Windows ignores case.
  std::set<std::string> log_files_;
};

// A REPORT on the command line is report.json or its folder. Refuses what is no report of a check.
fs::path report_file_at(const fs::path& place);
Report report_at(const fs::path& place);

// Makes the next free numbered folder in `parent`. Two runs at once get different ones.
fs::path new_run_folder(const fs::path& parent);

}  // namespace gfxcheck
