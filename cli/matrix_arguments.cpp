#include "cli/matrix_arguments.hpp"

#include <algorithm>

#include "dashboards/junit.hpp"
#include "dashboards/markdown_matrix.hpp"
#include "dashboards/terminal_matrix.hpp"
#include "matrix/archives.hpp"
#include "matrix/matrix_json.hpp"
#include "report/json_values.hpp"
#include "support/config_value.hpp"

namespace gfxcheck::cli {
namespace {

void pin_engines(Matrix& matrix, const std::string& glob, const std::string& pin) {
  const std::set<std::string> names = matrix.engines_matching({glob});
  for (EngineEntry& engine : matrix.engines) {
    if (names.contains(engine.name)) {
      pin_engine(engine, pin);
    }
  }
}

// An engine's name may have "=" in it, and so may a URL.
size_t end_of_engine_in(const std::string& pin, const Matrix& matrix) {
  const auto named = std::ranges::find_if(
      matrix.engines, [&](const AxisEntry& each) { return pin.starts_with(each.name + "="); });
  const size_t end = named != matrix.engines.end() ? named->name.size() : pin.find('=');
  const bool matches =
      named != matrix.engines.end() || std::ranges::any_of(matrix.engines, [&](const AxisEntry& each) {
        return matches_glob(pin.substr(0, end), each.name);
      });
  if (!matches || end >= pin.size() - 1) {
    throw bad_input("\"{}\" pins no engine of {}. Write --pin ENGINE=TAG, or ENGINE=PATH.", pin,
                    matrix.file.string());
  }
  return end;
}

}  // namespace

Matrix load_matrix(const MatrixArguments& arguments) {
  Matrix matrix = Matrix::load(arguments.file);
  constexpr const char* variable = "GFXCHECK_PINS";
  for (const ConfigValue& pin :
       ConfigValue::parse(environment_variable(variable).value_or("{}"), variable).entries()) {
    pin_engines(matrix, pin.key(), pin.text());
  }
  for (const std::string& pin : arguments.pins) {
    const size_t end = end_of_engine_in(pin, matrix);
    pin_engines(matrix, pin.substr(0, end), pin.substr(end + 1));
  }
  matrix.engines_matching(arguments.engines);
  return matrix;
}

MatrixPlan plan_of(const Matrix& matrix, const MatrixArguments& arguments) {
  MatrixPlan plan = plan_matrix(matrix);
  plan.cells = select_cells(std::move(plan.cells), arguments.cells);
  const std::set<std::string> engines = matrix.engines_matching(arguments.engines);
  std::erase_if(plan.cells, [&](const Cell& cell) {
    return (arguments.run.for_gate && cell.required_suite.empty()) || !engines.contains(cell.names.engine);
  });
  return plan;
}

void find_archives_aloud(Matrix& matrix, const std::set<std::string>& engines) {
  find_archives(matrix, engines);
  tell_of_archives(matrix);
}

void tell_of_archives(const Matrix& matrix) {
  for (const EngineEntry& engine : matrix.engines) {
    std::set<std::string> sentences(engine.notices.begin(), engine.notices.end());
    if (engine.problem) {
      sentences.insert(fmt::format("The engine {} has no release: {}", engine.name, engine.problem->what()));
    }
    for (const auto& [target, build] : engine.archives) {
      sentences.insert(build.problem);
    }
    sentences.erase("");
    for (const std::string& sentence : sentences) {
      fmt::print(stderr, "{}\n", printable(sentence));
    }
  }
}

std::set<std::string> engines_of(const std::vector<Cell>& cells) {
  std::set<std::string> engines;
  for (const Cell& cell : cells) {
    engines.insert(cell.names.engine);
  }
  return engines;
}

void write_if_named(const std::string& path, const std::string& text) {
  if (!path.empty()) {
    write_file(path, bytes_of(text));
  }
}

ExitCode show_matrix(const MatrixArguments& arguments, const MatrixResult& result,
                     const std::optional<News>& news, const std::optional<Posting>& posting) {
  Json document = arguments.json ? result_json(result) : Json();
  const bool has_news =
      news && std::ranges::any_of(news->cells, [](const CellNews& cell) {
        return cell.history.runs > 1 && !(cell.history.cases.empty() && cell.history.slowdowns.empty());
      });
  if (news) {
    document["history"] = news_json(*news);
  }
  if (posting) {
    document["webhook"] = posting_json(*posting);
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
