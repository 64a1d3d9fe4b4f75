#include "cli/matrix_arguments.hpp"
#include "dashboards/terminal_matrix.hpp"
#include "matrix/archives.hpp"
#include "runners/ctest.hpp"
#include "runners/github.hpp"
#include "runners/plan_json.hpp"

namespace gfxcheck::cli {

ExitCode matrix_plan(const MatrixArguments& arguments) {
  Matrix matrix = load_matrix(arguments);
  const MatrixPlan plan = plan_of(matrix, arguments);
  const std::vector<Lane> lanes = lanes_of_machine();
  if (arguments.consumer == "github") {
    find_archives(matrix, engines_of(plan.cells));
    // Without a pin, each job would choose a release of its own.
    for (const EngineEntry& engine : matrix.engines) {
      if (engine.problem && engine.archive_folder.empty()) {
        throw Error(*engine.problem);
      }
    }
    tell_of_archives(matrix);
    fmt::print("{}", github_outputs(matrix, plan.cells));
  } else if (!arguments.consumer.empty()) {
    fmt::print("{}",
               arguments.consumer == "ctest" ? ctest_script(plan.cells, lanes) : ctest_resources(lanes));
  } else {
    fmt::print("{}", arguments.json ? plan_json(plan, lanes) : terminal_plan(plan, lanes));
  }
  return ExitCode::pass;
}

}  // namespace gfxcheck::cli
