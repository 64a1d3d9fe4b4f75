#pragma once

#include "matrix/gate.hpp"
#include "support/calendar.hpp"
#include "support/file_lock.hpp"

namespace gfxcheck {

// Whoever writes the summary files of a matrix's folder holds this file in it.
inline constexpr const char* summary_lock_name = ".summary.lock";

struct RunOptions {
  fs::path out;
  // It replaces the matrix file's suite.
  std::string suite;
  // Each cell runs the suite that the gate requires of it.
  bool for_gate = false;
  // Run even the cells that `out` already has a verdict for.
  bool again = false;
  // When this run of the matrix began.
  std::string started = timestamp();

  std::string suite_for(const Cell& cell) const;
};

// The report of a cell that has not run yet.
Report blank_report(const Cell& cell, const RunOptions& options);

// OUT/CELL, which has a numbered folder for each run of that cell. One process at a time has it.
class CellFolder {
public:
  CellFolder(const Cell& cell, const RunOptions& options);

  // How the cell stands by its last run alone.
  CellResult result(const CellRecord& wanted) const;
  // Makes a folder for the next run, and saves `start` there as a run that has not ended. So even a machine
  // that hangs at once leaves a run that blocks the gate.
  // It replaces the last run only if that one was cut short or ended in our own trouble.
  fs::path begin_run(Report& start) const;

private:
  std::optional<fs::path> last_run() const;

  const Cell& cell_;
  std::string suite_;
  fs::path path_;
  FileLock lock_;
};

// The folder to use without --out: the last run's folder in `parent` if that run was cut short, or else a new
// one.
fs::path usual_matrix_folder(const fs::path& parent, const Matrix& matrix);
void mark_ended(const fs::path& out);

// Whether the folder is CELL/NUMBER for that cell.
bool is_run_folder(const fs::path& folder, const std::string& cell_id);
// Whether a cell's folder, or the folder of a whole run of a matrix, has no run left and nobody is using it.
bool is_abandoned(const fs::path& folder);

// Whether this machine made the run with that report. A report names no machine, so a mark beside it tells.
bool was_run_here(const fs::path& report);
void mark_as_run_here(const fs::path& run_folder);

// How the cell stands by the runs in OUT/CELL alone, for the build that it last ran. Nothing if it has none
// there.
std::optional<CellResult> stored_result(const Cell& cell, const fs::path& out);

}  // namespace gfxcheck
