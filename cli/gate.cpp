#include "cli/matrix_arguments.hpp"

namespace gfxcheck::cli {

MatrixResult gate_reports(const MatrixArguments& arguments, const ReportSet& reports) {
  Matrix matrix = load_matrix(arguments);
  const std::set<std::string> engines = matrix.engines_matching(arguments.engines);
  find_archives_aloud(matrix, engines);
  return run_gate(matrix, engines, reports);
}

ExitCode gate(const MatrixArguments& arguments) {
  load_matrix(arguments);
  return show_matrix(arguments, gate_reports(arguments, read_reports(find_reports(arguments.reports))),
                     std::nullopt);
}

}  // namespace gfxcheck::cli
