#include "runners/review.hpp"

#include <algorithm>

#include "matrix/inputs.hpp"
#include "runners/cell_runner.hpp"

namespace gfxcheck {

namespace {

// A cell that was not run, or ended in our own trouble, blocks already, and its own words say best why.
bool has_own_judgement(const CellResult& cell) {
  return cell.status <= CellStatus::unchecked;
}

}  // namespace

RunStore& PastRuns::store() {
  try {
    return store_ ? *store_ : store_.emplace(places_, index_file_);
  } catch (const Error& error) {
    // An index only saves time.
    progress_.note("The history index was not used: " + message_unless_interrupted(error));
    return store_.emplace(places_, "");
  }
}

News review_run(const std::vector<Cell>& cells, const RunOptions& options, PastRuns& past,
                MatrixResult& result) {
  if (std::ranges::none_of(result.cells, has_own_judgement)) {
    return {};
  }
  RunStore& store = past.store();
  result.unreadable = store.unreadable_messages();
  News news;
  Inputs inputs;
  for (size_t index = 0; index < cells.size(); ++index) {
    const Cell& cell = cells[index];
    CellResult& judged = result.cells[index];
    if (!has_own_judgement(judged)) {
      continue;
    }
    std::vector<const RunSummary*> runs = store.runs_of(cell.names.id);
    // Another gfxcheck may be running this cell right now. It answers for its own run.
    std::erase_if(runs, [&](const RunSummary* run) {
      return !run->complete && run->started >= options.started && run->verdict() != Verdict::fail;
    });
    news.add(cell, runs);
    const CellResult by_all_runs = or_trouble(
        cell, [&] { return judge_cell(cell, inputs.record_for(cell), options.suite_for(cell), runs); });
    if (verdict_of(judged.status) != Verdict::fail &&
        verdict_of(by_all_runs.status) != verdict_of(judged.status) &&
        verdict_of(by_all_runs.status) != Verdict::pass) {
      judged = by_all_runs;
    }
    doubt_if_unreadable(cell, store.unreadable(), judged);
  }
  return news;
}

}  // namespace gfxcheck
