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
    if (!engine.release.empty() ? !engine.tag.empty() : capabilities_of(engine.source).has_own_files) {
      pins.push_back(engine.name + "=" + (engine.release.empty() ? engine.source : engine.tag));
    }
  }
  return pins;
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
  find_releases(matrix, cells);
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
  News news = review_run(cells, options, places, is_array_task ? "" : record / index_name, result, progress);
  if (arguments.bisects) {
    bisect_new_failures(news, progress);
  }
  write_run_files(result, own_folder, progress);
  mark_ended(options.out);
  return show_matrix(arguments, result, news);
}

}  // namespace gfxcheck::cli
