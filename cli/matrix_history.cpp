#include "cli/matrix_arguments.hpp"
#include "dashboards/markdown_matrix.hpp"
#include "dashboards/terminal_matrix.hpp"
#include "dashboards/terminal_progress.hpp"
#include "matrix/run_store.hpp"
#include "report/json_values.hpp"
#include "runners/github.hpp"

namespace gfxcheck::cli {
namespace {

// How a cell stands by its last run in the night's folder.
CellResult result_in_night(const Cell& cell, std::span<const RunSummary* const> runs, const fs::path& night) {
  const auto last = std::find_if(runs.rbegin(), runs.rend(),
                                 [&](const RunSummary* run) { return is_inside(run->path, night); });
  if (last == runs.rend()) {
    return {{CellStatus::missing, {"It has no report from this night. Check its runner."}}, cell.names};
  }
  return {assess(**last, cell.expectations(), timestamp()), cell.names};
}

std::vector<NightEvent> with_changes_in(const fs::path& night, const News& news,
                                        std::vector<NightEvent> events) {
  for (const CellNews& cell : news.cells) {
    if (is_inside(cell.history.latest.path, night)) {
      add_changes(cell, events);
    }
  }
  return events;
}

}  // namespace

ExitCode matrix_history(const MatrixArguments& arguments) {
  const bool posts = arguments.webhook && !arguments.night.empty();
  const Matrix matrix = load_matrix(arguments);
  const std::vector<Cell> cells = plan_of(matrix, arguments).cells;
  const fs::path first = arguments.reports.front();
  Words places = arguments.reports;
  if (!arguments.night.empty()) {
    places.push_back(arguments.night);
  }
  News news;
  std::vector<NightEvent> silences;
  {
    // The index is free for others again before any bisection starts.
    RunStore store(places, arguments.index.empty()
                               ? (fs::is_directory(first) ? first : first.parent_path()) / index_name
                               : fs::path(arguments.index));
    news.unreadable = store.unreadable_messages();
    for (const Cell& cell : cells) {
      const std::vector<const RunSummary*> runs = store.runs_of(cell.names.id);
      news.add(cell, runs);
      if (posts) {
        add_silence(result_in_night(cell, runs, arguments.night), runs, silences);
      }
    }
  }
  TerminalProgress progress;
  if (arguments.bisects) {
    bisect_new_failures(news, progress);
  }
  progress.finish();
  std::optional<Posting> posting;
  if (posts) {
    posting = post_news(*arguments.webhook, matrix.file,
                        [&] { return with_changes_in(arguments.night, news, silences); });
  }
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
    if (posting) {
      document["webhook"] = posting_json(*posting);
    }
    fmt::print("{}", json_text(document));
  } else {
    fmt::print("{}", arguments.consumer.empty() ? terminal_news(news) : github_outputs(matrix, to_bisect));
  }
  return ExitCode::pass;
}

}  // namespace gfxcheck::cli
