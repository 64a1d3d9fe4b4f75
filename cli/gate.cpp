#include "cli/matrix_arguments.hpp"

namespace gfxcheck::cli {

MatrixResult gate_reports(const MatrixArguments& arguments, const ReportSet& reports) {
  Matrix matrix = load_matrix(arguments);
  for (EngineEntry& engine : matrix.engines) {
    if (arguments.engine.empty() || engine.name == arguments.engine) {
      find_release_aloud(engine);
    }
  }
  return run_gate(matrix, arguments.engine, reports);
}

ExitCode gate(const MatrixArguments& arguments) {
  load_matrix(arguments);
  return show_matrix(arguments, gate_reports(arguments, read_reports(find_reports(arguments.reports))),
                     std::nullopt);
}

}  // namespace gfxcheck::cli
