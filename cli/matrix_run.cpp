#include "cli/matrix_arguments.hpp"
#include "dashboards/run_files.hpp"
#include "dashboards/terminal_progress.hpp"
#include "runners/local.hpp"
#include "runners/review.hpp"
#include "runners/slurm.hpp"
#include "validation/suite.hpp"

namespace gfxcheck::cli {
namespace {

// Other machines are to use what this one found.
Words pins_for_others(const Matrix& matrix) {
  Words pins;
  for (const EngineEntry& engine : matrix.engines) {
    const std::string pin =
        engine.has_archives() ? engine.archive_folder.string() + engine.tag : engine.source;
    if (!pin.empty() && capabilities_of(engine.source).has_own_files) {
      pins.push_back(engine.name + "=" + pin);
    }
  }
  return pins;
}

std::vector<NightEvent> events_of(const MatrixResult& result, const News& news, PastRuns& past) {
  std::vector<NightEvent> events;
  for (const CellNews& cell : news.cells) {
    add_changes(cell, events);
  }
  for (const CellResult& cell : result.cells) {
    if (verdict_of(cell.status) == Verdict::untested) {
      add_silence(cell, past.store().runs_of(cell.names.id), events);
    }
  }
  return events;
}

// Several runs, each of other cells, may share one folder. Its summary files are about all of them.
void write_shared_run_files(MatrixResult result, const Matrix& matrix, const fs::path& out,
                            Progress& progress) {
  std::map<std::string, size_t> own;
  for (size_t index = 0; index < result.cells.size(); ++index) {
    own[result.cells[index].names.id] = index;
  }
  try {
    const FileLock one_at_a_time(out / summary_lock_name);
    one_at_a_time.take();
    for (const Cell& cell : plan_matrix(matrix).cells) {
      const auto found = own.find(cell.names.id);
      if (found != own.end() && result.cells[found->second].status != CellStatus::not_run) {
        continue;
      }
      if (const auto stored = stored_result(cell, out)) {
        (found == own.end() ? result.cells.emplace_back() : result.cells[found->second]) = *stored;
      }
    }
    write_run_files(result, out, progress);
  } catch (const Error& error) {
    progress.note(message_unless_interrupted(error));
  }
}

}  // namespace

ExitCode matrix_run(const MatrixArguments& arguments) {
  if (arguments.slurm) {
    require_linux("--slurm", "Leave it out, to run the cells on this machine.");
  }
  Matrix matrix = load_matrix(arguments);
  const std::vector<Cell> cells = plan_of(matrix, arguments).cells;
  RunOptions options = arguments.run;
  load_suite(options.suite.empty() ? matrix.suite : options.suite);
  find_reports(arguments.reports);
  find_archives_aloud(matrix, engines_of(cells));
  options.out =
      arguments.out.empty() ? usual_matrix_folder(default_out_folder, matrix) : fs::path(arguments.out);
  TerminalProgress progress;
  progress.note(fmt::format("The reports go to {}.", options.out.string()));
  remove_run_files(options.out);
  MatrixResult result = arguments.slurm ? run_on_slurm(cells, pins_for_others(matrix), options, progress)
                                        : run_locally(cells, !arguments.cells.empty(), options, progress);
  // Under CTest and Slurm, each cell is a run of its own in the same folder.
  const bool is_one_of_many =
      !arguments.cells.empty() && cells.size() == 1 && !result.cells.front().report.empty();
  const fs::path own_folder =
      is_one_of_many ? fs::path(result.cells.front().report).parent_path() : options.out;

  const fs::path record = arguments.out.empty() ? options.out.parent_path() : options.out;
  // The tasks of a job array share their folder, where SQLite's locks may not hold. The run that submitted
  // them reviews them all.
  const bool is_array_task = environment_variable("SLURM_ARRAY_TASK_ID") && arguments.reports.empty();
  Words places = arguments.reports;
  places.push_back((is_array_task && is_one_of_many ? own_folder.parent_path() : record).string());
  PastRuns past(places, is_array_task ? "" : record / index_name, progress);
  News news = review_run(cells, options, past, result);
  if (arguments.bisects) {
    bisect_new_failures(news, progress);
  }
  if (is_one_of_many) {
    write_run_files(result, own_folder, progress);
  } else {
    write_shared_run_files(result, matrix, options.out, progress);
  }
  std::optional<Posting> posting;
  if (arguments.webhook) {
    posting = post_news(*arguments.webhook, matrix.file, [&] { return events_of(result, news, past); });
  }
  mark_ended(options.out);
  return show_matrix(arguments, result, news, posting);
}

}  // namespace gfxcheck::cli
