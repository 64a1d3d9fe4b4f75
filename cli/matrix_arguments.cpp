#include "cli/matrix_arguments.hpp"

#include <algorithm>

#include "dashboards/junit.hpp"
#include "dashboards/markdown_matrix.hpp"
#include "dashboards/terminal_matrix.hpp"
#include "matrix/inputs.hpp"
#include "matrix/matrix_json.hpp"
#include "report/json_values.hpp"
#include "support/config_value.hpp"

namespace gfxcheck::cli {

Matrix load_matrix(const MatrixArguments& arguments) {
  Matrix matrix = Matrix::load(arguments.file);
  constexpr const char* variable = "GFXCHECK_PINS";
  for (const ConfigValue& pin :
       ConfigValue::parse(environment_variable(variable).value_or("{}"), variable).entries()) {
    pin_engine(matrix.engine_named(pin.key()), pin.text());
  }
  for (const std::string& pin : arguments.pins) {
    const auto engine = std::ranges::find_if(matrix.engines, [&](const AxisEntry& each) {
      return pin.starts_with(each.name + "=") && pin.size() > each.name.size() + 1;
    });
    if (engine == matrix.engines.end()) {
      throw bad_input("\"{}\" pins no engine of {}. Write --pin ENGINE=TAG, or ENGINE=PATH.", pin,
                      arguments.file);
    }
    pin_engine(*engine, pin.substr(engine->name.size() + 1));
  }
  if (!arguments.engine.empty()) {
    matrix.engine_named(arguments.engine);
  }
  return matrix;
}

MatrixPlan plan_of(const Matrix& matrix, const MatrixArguments& arguments) {
  MatrixPlan plan = plan_matrix(matrix);
  plan.cells = select_cells(std::move(plan.cells), arguments.cells);
  std::erase_if(plan.cells, [&](const Cell& cell) {
    return (arguments.run.for_gate && cell.required_suite.empty()) ||
           (!arguments.engine.empty() && cell.names.engine != arguments.engine);
  });
  return plan;
}

void find_release_aloud(EngineEntry& engine) {
  find_release(engine);
  if (!engine.notice.empty()) {
    fmt::print(stderr, "{}\n", printable(engine.notice));
  }
  if (!engine.problem.empty()) {
    fmt::print(stderr, "The engine {} has no release: {}\n", printable(engine.name),
               printable(engine.problem));
  }
}

void find_releases(Matrix& matrix, const std::vector<Cell>& cells) {
  for (EngineEntry& engine : matrix.engines) {
    if (!engine.release.empty() && std::ranges::count(cells, &engine, &Cell::engine) != 0) {
      find_release_aloud(engine);
    }
  }
}

void write_if_named(const std::string& path, const std::string& text) {
  if (!path.empty()) {
    write_file(path, bytes_of(text));
  }
}

ExitCode show_matrix(const MatrixArguments& arguments, const MatrixResult& result,
                     const std::optional<News>& news) {
  Json document = arguments.json ? result_json(result) : Json();
  const bool has_news =
      news && std::ranges::any_of(news->cells, [](const CellNews& cell) {
        return cell.history.runs > 1 && !(cell.history.cases.empty() && cell.history.slowdowns.empty());
      });
  if (news) {
    document["history"] = news_json(*news);
  }
  fmt::print("{}", arguments.json ? json_text(document)
                                  : terminal_matrix(result) + (has_news ? "\n" + terminal_news(*news) : ""));
  if (!arguments.markdown.empty() || !arguments.junit.empty()) {
    write_if_named(arguments.markdown, markdown_matrix(result) + (has_news ? markdown_news(*news) : ""));
    write_if_named(arguments.junit, junit_of(result));
  }
  return exit_code_of(result.verdict());
}

}  // namespace gfxcheck::cli
