#include "cli/matrix_arguments.hpp"
#include "dashboards/terminal_matrix.hpp"
#include "report/json_values.hpp"

namespace gfxcheck::cli {
namespace {

Json pruned_run_json(const PrunedRun& run) {
  return {{"cell", run.cell_id}, {"path", run.path.string()}, {"bytes", run.bytes}};
}

}  // namespace

ExitCode matrix_prune(const MatrixArguments& arguments) {
  Matrix matrix = load_matrix(arguments);
  const std::vector<Cell> cells = plan_of(matrix, arguments).cells;
  find_archives_aloud(matrix, engines_of(cells));
  const PrunePlan plan = plan_prune(cells, arguments.reports, arguments.runs_to_keep);
  if (arguments.yes) {
    carry_out(plan);
  }
  fmt::print("{}", arguments.json ? json_text({{"format", 1},
                                               {"command", "matrix prune"},
                                               {"removed", arguments.yes},
                                               {"runs", list_of(plan.runs, pruned_run_json)},
                                               {"kept", plan.kept},
                                               {"others", plan.others},
                                               {"unreadable", plan.unreadable}})
                                  : terminal_prune(plan, arguments.yes));
  return ExitCode::pass;
}

}  // namespace gfxcheck::cli
