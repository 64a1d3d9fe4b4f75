#include "runners/night_events.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "report/expectation.hpp"
#include "runners/cell_folder.hpp"
#include "support/calendar.hpp"

namespace gfxcheck {
namespace {

fs::path mark_of(const NightEvent& event) {
  constexpr std::array names{"broke", "stopped", "fixed"};
  return event.report.parent_path() /
         fmt::format(".{}.told-{}", event.report.stem().string(), names.at(static_cast<size_t>(event.kind)));
}

fs::path untold_mark_of(const CaseChange& change) {
  const fs::path report = change.first_report;
  return report.parent_path() / fmt::format(".{}.untold", report.stem().string());
}

}  // namespace

void add_changes(const CellNews& news, std::vector<NightEvent>& events) {
  const RunSummary& latest = news.history.latest;
  const std::vector<Expectation> known = expectations_for(latest, news.cell.expectations());
  for (const NightEvent::Kind kind : {NightEvent::Kind::broke, NightEvent::Kind::fixed}) {
    NightEvent event{kind, news.cell.names.id, latest.path, latest.started, &news};
    std::ranges::copy_if(news.history.cases, std::back_inserter(event.cases), [&](const CaseChange& change) {
      // A known failure that comes and goes is no news either way.
      const bool is_known =
          is_expected(change.failure, known, timestamp()) && change.kind != CaseChange::Kind::fixed;
      const bool is_news =
          change.has_just_changed || (change.fails_now && fs::exists(untold_mark_of(change)));
      return is_news && change.fails_now == (kind == NightEvent::Kind::broke) && !is_known;
    });
    if (!event.cases.empty()) {
      events.push_back(std::move(event));
    }
  }
}

void add_silence(const CellResult& tonight, std::span<const RunSummary* const> runs,
                 std::vector<NightEvent>& events) {
  if (verdict_of(tonight.status) != Verdict::untested) {
    return;
  }
  for (const RunSummary* run : runs | std::views::reverse) {
    if (!belongs_in_history(*run) ||
        verdict_of(assess(*run, run->cell->expectations, run->started).status) == Verdict::untested) {
      continue;
    }
    if (tonight.status != CellStatus::not_run || was_run_here(run->path)) {
      events.push_back({.kind = NightEvent::Kind::stopped_reporting,
                        .cell_id = tonight.names.id,
                        .report = run->path,
                        .report_date = run->started,
                        .reason = join(tonight.reasons, " ")});
    }
    return;
  }
}

bool was_told(const NightEvent& event) {
  return fs::exists(mark_of(event));
}

void mark_as_told(const NightEvent& event) {
  write_file(mark_of(event), {});
  for (const CaseChange& change : event.cases) {
    fs::remove(untold_mark_of(change));
  }
}

void mark_as_untold(const NightEvent& event) {
  for (const CaseChange& change :
       event.kind == NightEvent::Kind::broke ? event.cases : std::vector<CaseChange>()) {
    write_file(untold_mark_of(change), {});
  }
}

}  // namespace gfxcheck
