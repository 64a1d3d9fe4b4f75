#include "runners/cell_folder.hpp"

#include <algorithm>
#include <thread>

#include "report/report_folder.hpp"
#include "report/report_json.hpp"
#include "support/calendar.hpp"
#include "support/sha256.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

constexpr const char* unfinished_mark = ".unfinished";
constexpr const char* lock_name = ".lock";

constexpr const char* machine_mark = ".machine";

bool is_numbered(const fs::path& entry) {
  return entry.filename().string().find_first_not_of("0123456789") == std::string::npos;
}

std::string machine_digest() {
  return sha256(bytes_of(machine_names().front()));
}

std::optional<fs::path> last_numbered_in(const fs::path& parent) {
  std::vector<std::string> names;
  for (const fs::path& entry : list_folder(parent)) {
    if (is_numbered(entry)) {
      names.push_back(entry.filename().string());
    }
  }
  return names.empty() ? std::nullopt : std::optional(parent / std::ranges::max(names, is_naturally_before));
}

// A loss of power can leave half a file. The cell is then run again, and the gate names that file.
std::optional<RunSummary> report_in(const std::optional<fs::path>& folder) {
  try {
    const std::optional<Report> report = folder ? load_report(*folder / report_file_name) : std::nullopt;
    return report ? std::optional(summarise(*report, (*folder / report_file_name).string())) : std::nullopt;
  } catch (const Error& error) {
    rethrow_unless_bad_input(error);
    return std::nullopt;
  }
}

}  // namespace

std::string RunOptions::suite_for(const Cell& cell) const {
  if (for_gate) {
    return cell.required_suite;
  }
  return suite.empty() ? cell.matrix->suite : suite;
}

Report blank_report(const Cell& cell, const RunOptions& options) {
  return {.suite = options.suite_for(cell),
          .engine = {.source = cell.build().source},
          .cell = CellRecord{cell.names}};
}

CellFolder::CellFolder(const Cell& cell, const RunOptions& options)
    : cell_(cell),
      suite_(options.suite_for(cell)),
      path_(options.out / cell.names.id),
      lock_(path_ / lock_name) {
  lock_.take();
}

std::optional<fs::path> CellFolder::last_run() const {
  return last_numbered_in(path_);
}

CellResult CellFolder::result(const CellRecord& wanted) const {
  const std::optional<RunSummary> report = report_in(last_run());
  if (!report || !report->cell || !report->complete) {
    return judge_cell(cell_, wanted, suite_, {});
  }
  return judge_cell(cell_, wanted, suite_, std::array{&*report});
}

fs::path CellFolder::begin_run(Report& start) const {
  const std::optional<fs::path> last = last_run();
  const std::optional<RunSummary> earlier = report_in(last);
  const bool replaces_last = last && (earlier ? assess(*earlier, {}, "").status == CellStatus::error
                                              : !fs::exists(*last / report_file_name));
  // Reports are dated to the second, and the gate must be able to tell which is the later.
  while (!replaces_last && earlier && earlier->started == timestamp()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  fs::path folder = replaces_last ? *last : new_run_folder(path_);
  start.started = timestamp();
  ReportFolder(folder).save(start);
  flush_to_disk(folder / report_file_name);
  for (const fs::path& entry : list_folder(folder)) {
    if (entry.filename() != report_file_name) {
      fs::remove_all(entry);
    }
  }
  return folder;
}

fs::path usual_matrix_folder(const fs::path& parent, const Matrix& matrix) {
  const fs::path runs = parent / fmt::format("{}-{:.6}", slug(matrix.file.stem().string()),
                                             sha256(bytes_of(fs::weakly_canonical(matrix.file).string())));
  const std::optional<fs::path> last = last_numbered_in(runs);
  // Held until the program ends, which tells a run that is going on from one that was killed.
  static std::optional<FileLock> in_use;
  const bool takes_up =
      last && fs::exists(*last / unfinished_mark) && in_use.emplace(*last / lock_name).try_take();
  fs::path folder = takes_up ? *last : new_run_folder(runs);
  if (!takes_up) {
    in_use.emplace(folder / lock_name).take();
  }
  write_file(folder / unfinished_mark, {});
  return folder;
}

void mark_ended(const fs::path& out) {
  std::error_code never_marked;
  fs::remove(out / unfinished_mark, never_marked);
}

bool is_run_folder(const fs::path& folder, const std::string& cell_id) {
  return is_numbered(folder) && folder.parent_path().filename() == cell_id;
}

bool is_abandoned(const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (const fs::path name = entry.path().filename(); name != lock_name && name != summary_lock_name &&
                                                       name != junit_file_name && name != report_page_name) {
      return false;
    }
  }
  return FileLock(folder / lock_name).try_take();
}

bool was_run_here(const fs::path& report) {
  return read_tail(report.parent_path() / machine_mark, sha256_digits) == machine_digest();
}

void mark_as_run_here(const fs::path& run_folder) {
  write_file(run_folder / machine_mark, bytes_of(machine_digest()));
}

std::optional<CellResult> stored_result(const Cell& cell, const fs::path& out) {
  if (!fs::is_directory(out / cell.names.id)) {
    return std::nullopt;
  }
  const ReportSet reports = read_reports(find_reports({(out / cell.names.id).string()}));
  const std::vector<const RunSummary*> runs = reports.by_cell()[cell.names.id];
  if (runs.empty()) {
    return std::nullopt;
  }
  return judge_cell(cell, *runs.back()->cell, runs.back()->suite, runs);
}

}  // namespace gfxcheck
