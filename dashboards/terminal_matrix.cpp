#include "dashboards/terminal_matrix.hpp"

#include <algorithm>
#include <ranges>

#include "dashboards/matrix_words.hpp"
#include "runners/github.hpp"
#include "runners/plan_json.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

template <class T>
size_t widest_id(const std::vector<T>& cells) {
  size_t width = 0;
  for (const T& cell : cells) {
    width = std::max(width, cell.names.id.size());
  }
  return width;
}

}  // namespace

std::string terminal_plan(const MatrixPlan& plan, const std::vector<Lane>& lanes) {
  const size_t width = std::max<size_t>(widest_id(plan.cells), 4);
  const auto row = [&](const auto&... fields) {
    return fmt::format("  {0:<{5}}  {1:<7} {2:<9} {3:<12} {4}", fields..., width);
  };
  Lines rows{row("Cell", "Runs", "Required", "Here", "On GitHub")};
  size_t here = 0;
  for (const Cell& cell : plan.cells) {
    const Words places = places_for(cell, lanes);
    here += places.empty() ? 0 : 1;
    const std::string place = cell.needs_gpu() ? join(places, ",") : "yes";
    rows.push_back(row(cell.names.id,
                       cell.is_audit() ? "audit" : (cell.backend.empty() ? "any" : cell.backend),
                       cell.required_suite.empty() ? "no" : (cell.is_audit() ? "yes" : cell.required_suite),
                       places.empty() ? "no" : place, join(runner_labels(cell), ", ")));
  }
  Lines dropped;
  for (const auto& [reason, count] : plan.dropped) {
    dropped.push_back(fmt::format("  {} left out: {}.", counted(count, "combination"), reason));
  }
  if (!dropped.empty()) {
    dropped.emplace_back("  This is normal: a matrix makes cells only of the entries that fit together.");
  }
  return terminal_text(
      {{fmt::format("{}, of which this machine can run {}", counted(plan.cells.size(), "cell"), here)},
       rows,
       dropped});
}

std::string terminal_matrix(const MatrixResult& result) {
  const size_t width = widest_id(result.cells);
  Lines blockers;
  Lines others;
  for (const CellResult& cell : result.cells) {
    if (cell.status == CellStatus::not_run) {
      continue;
    }
    Lines& lines = cell.blocks() ? blockers : others;
    const std::string line = fmt::format("{:<16}  {:<{}}  {}", words_for(cell.status), cell.names.id, width,
                                         cell.required ? loaded_by(cell) : "(not required)");
    lines.push_back("  " + trim(line));
    for (const std::string& reason : cell.required ? cell.reasons : Words()) {
      lines.push_back(std::string(indent) + reason);
    }
    if (cell.blocks() && !cell.report.empty()) {
      lines.push_back(std::string(indent) + cell.report);
    }
  }
  Lines caveats = caveats_of(result);
  for (const auto& [engine, build] : result.builds | std::views::reverse) {
    caveats.insert(caveats.begin(), fmt::format("The build of {} that was judged is {}.", engine, build));
  }
  if (result.is_gate && std::ranges::any_of(result.cells, [](const CellResult& cell) {
        return cell.blocks() && cell.status >= CellStatus::error;
      })) {
    caveats.emplace_back("To make the reports that are wanted, run gfxcheck matrix run with --for-gate.");
  } else if (!result.is_gate && std::ranges::none_of(result.cells, &CellResult::required)) {
    caveats.emplace_back(
        "This machine has none of the targets. To try a cell all the same, name it with --cell.");
  }
  if (result.verdict() == Verdict::fail) {
    caveats.emplace_back("For each fault's evidence and remedy, run gfxcheck dashboard on the reports.");
  }
  for (std::string& caveat : caveats) {
    caveat.insert(0, "  ");
  }
  return terminal_text({{verdict_word(result) + "  " + tally_of(result)}, blockers, others, caveats});
}

std::string terminal_news(const News& news) {
  std::vector<Lines> paragraphs;
  for (const CellNews& cell : news.cells) {
    Lines lines{"  " + cell.cell.names.id};
    for (const std::string& line : summary_of(cell)) {
      lines.push_back(std::string(indent) + line);
    }
    if (lines.size() > 1) {
      paragraphs.push_back(lines);
    }
  }
  const size_t fresh = std::ranges::count_if(
      news.cells, [](const CellNews& cell) { return cell.history.has(CaseChange::Kind::new_failure); });
  paragraphs.insert(paragraphs.begin(),
                    {fmt::format("New failures in {} of {}", fresh, counted(news.cells.size(), "cell"))});
  for (const std::string& message : news.unreadable) {
    paragraphs.push_back({"  Left out: " + message});
  }
  return terminal_text(paragraphs);
}

std::string terminal_prune(const PrunePlan& plan, bool is_done) {
  uint64_t bytes = 0;
  Lines runs;
  const fs::path here = fs::current_path();
  for (const PrunedRun& run : plan.runs) {
    bytes += run.bytes;
    runs.push_back("  " + run.path.lexically_proximate(here).string());
  }
  Lines ending;
  if (plan.others > 0) {
    ending.push_back(
        fmt::format("  Left alone: {} of other cells, or of no cell.", counted(plan.others, "report")));
  }
  for (const std::string& message : plan.unreadable) {
    ending.push_back("  Left alone: " + message);
  }
  if (!is_done && !plan.runs.empty()) {
    ending.emplace_back("  Nothing was removed. To remove these, add --yes.");
  }
  return terminal_text({{fmt::format("{} {} ({}), and {} {}", is_done ? "Removed" : "Would remove",
                                     counted(plan.runs.size(), "run"), human_bytes(bytes),
                                     is_done ? "kept" : "keep", plan.kept)},
                        is_done ? Lines() : runs,
                        ending});
}

}  // namespace gfxcheck
