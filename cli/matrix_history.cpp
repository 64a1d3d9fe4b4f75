#include "cli/matrix_arguments.hpp"
#include "dashboards/markdown_matrix.hpp"
#include "dashboards/terminal_matrix.hpp"
#include "dashboards/terminal_progress.hpp"
#include "matrix/run_store.hpp"
#include "report/json_values.hpp"
#include "runners/github.hpp"

namespace gfxcheck::cli {

ExitCode matrix_history(const MatrixArguments& arguments) {
  const Matrix matrix = load_matrix(arguments);
  const fs::path first = arguments.reports.front();
  News news;
  {
    // The index is free for others again before any bisection starts.
    RunStore store(arguments.reports,
                   arguments.index.empty()
                       ? (fs::is_directory(first) ? first : first.parent_path()) / index_name
                       : fs::path(arguments.index));
    news.unreadable = store.unreadable_messages();
    for (const Cell& cell : plan_of(matrix, arguments).cells) {
      news.add(cell, store.runs_of(cell.names.id));
    }
  }
  TerminalProgress progress;
  if (arguments.bisects) {
    bisect_new_failures(news, progress);
  }
  progress.finish();
  std::vector<Cell> to_bisect;
  Findings fresh;
  for (const CellNews& cell : news.cells) {
    if (cell.to_bisect) {
      to_bisect.push_back(cell.cell);
    }
    for (const CaseChange& change : cell.history.cases) {
      for (const std::string& kind :
           change.kind == CaseChange::Kind::new_failure ? change.failure.classes : Words()) {
        fresh.push_back({kind});
      }
    }
  }
  write_if_named(arguments.markdown, markdown_news(news));
  if (arguments.json) {
    Json document{{"format", 1},
                  {"command", "matrix history"},
                  {"new_faults", classes_of(fresh, Severity::fault)},
                  {"unreadable", news.unreadable},
                  {"cells", news_json(news)}};
    fmt::print("{}", json_text(document));
  } else {
    fmt::print("{}", arguments.consumer.empty() ? terminal_news(news) : github_outputs(matrix, to_bisect));
  }
  return ExitCode::pass;
}

}  // namespace gfxcheck::cli
