#include "matrix/history.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <set>

#include "report/speed.hpp"

namespace gfxcheck {
namespace {

using Runs = std::span<const RunSummary* const>;
using Kind = CaseChange::Kind;

// How far back a failure makes a pass suspect, or a rate is taken as usual.
constexpr size_t recent_runs = 10;

struct Sighting {
  const RunSummary* run;
  // Null if it passed.
  const JudgedCase* failure;
};

// The runs that judged a case, from the newest to the oldest.
std::vector<Sighting> sightings_of(const std::string& id, Runs runs) {
  const bool listed_only_to_fail = id == start_case || id.ends_with(std::string("/") + screening_scenario);
  std::vector<Sighting> sightings;
  for (const RunSummary* run : runs | std::views::reverse) {
    const auto with = [&](Status status, bool any_case) {
      return std::ranges::find_if(run->cases(), [&](const JudgedCase& each) {
        return each.status == status && (any_case || each.id == id);
      });
    };
    if (const auto failure = with(Status::fail, false); failure != run->cases().end()) {
      sightings.push_back({run, &*failure});
    } else if (with(Status::pass, listed_only_to_fail) != run->cases().end()) {
      sightings.push_back({run, nullptr});
    }
  }
  return sightings;
}

// A run that found no device lacks the facts that come from one, so the installed drivers stand in for them.
bool is_same_setup(const RunSummary& one, const RunSummary& other) {
  if (one.targets.empty() == other.targets.empty()) {
    return one.facts == other.facts;
  }
  return one.installed_drivers == other.installed_drivers &&
         std::ranges::all_of(differences(one.facts, other.facts), [](const Difference& changed) {
           return changed.name == "device" || changed.name == "driver" || changed.name == "rocm" ||
                  changed.name == "label";
         });
}

using Sightings = std::vector<Sighting>;

// The first run of the case's latest stretch of failures with the same classes.
Sightings::const_iterator start_of_failures(const Sightings& sightings) {
  const auto last_failure = std::ranges::find_if(sightings, &Sighting::failure);
  return std::prev(std::find_if(last_failure, sightings.end(), [&](const Sighting& earlier) {
    return earlier.failure == nullptr || earlier.failure->classes != last_failure->failure->classes;
  }));
}

std::optional<CaseChange> change_in(const Sightings& sightings) {
  const Sighting& now = sightings.front();
  const auto last_failure = std::ranges::find_if(sightings, &Sighting::failure);
  const auto recent = std::span(sightings).first(std::min(sightings.size(), recent_runs));
  const bool went_both_ways = std::ranges::any_of(recent, [&](const Sighting& earlier) {
    return (earlier.failure == nullptr) != (now.failure == nullptr) && is_same_setup(*earlier.run, *now.run);
  });
  const auto first = start_of_failures(sightings);
  CaseChange change{Kind::flaky, *last_failure->failure, first->run->started, first->run->path,
                    now.failure != nullptr};
  change.has_just_changed =
      change.fails_now ? first == sightings.begin() : last_failure == sightings.begin() + 1;
  if (went_both_ways) {
    return change;
  }
  if (change.fails_now) {
    change.kind = change.has_just_changed ? Kind::new_failure : Kind::old_failure;
    return change;
  }
  change.kind = Kind::fixed;
  return change.has_just_changed ? std::optional(change) : std::nullopt;
}

}  // namespace

std::string_view name_of(CaseChange::Kind kind) {
  constexpr std::array<std::string_view, 4> names{"new", "old", "flaky", "fixed"};
  return names.at(static_cast<size_t>(kind));
}

bool CellHistory::has(CaseChange::Kind kind) const {
  return std::ranges::count(cases, kind, &CaseChange::kind) != 0;
}

bool belongs_in_history(const RunSummary& run) {
  return run.complete && !run.partial && !run.community &&
         std::ranges::any_of(run.cases(), [](const JudgedCase& judged) {
           return judged.status == Status::pass || judged.status == Status::fail;
         });
}

std::vector<Slowdown> slowdowns_in(Runs runs) {
  constexpr size_t fewest_earlier = 3;
  // Nights differ by this much through heat and clocks, however steady a few of them look.
  constexpr double smallest_drop = 0.05;
  const RunSummary& latest = *runs.back();
  std::vector<Slowdown> slowdowns;
  for (const auto& [rate, now] : latest.rates) {
    std::vector<double> earlier;
    for (const RunSummary* run :
         runs | std::views::reverse | std::views::drop(1) | std::views::take(recent_runs)) {
      if (run->rates.contains(rate) && run->fact("device") == latest.fact("device")) {
        earlier.push_back(run->rates.at(rate));
      }
    }
    if (earlier.size() < fewest_earlier) {
      continue;
    }
    // The interval is for the mean. One more night strays further, by the root of their number and one.
    const Comparison mean = compare_rates(std::vector(earlier.size(), now), earlier, latest.rates.size());
    const double highest = mean.ratio * std::pow(mean.highest / mean.ratio, std::sqrt(earlier.size() + 1));
    if (highest < 1 && mean.ratio < 1 - smallest_drop) {
      slowdowns.push_back({rate, now / mean.ratio, now});
    }
  }
  return slowdowns;
}

CellHistory history_of(Runs runs) {
  CellHistory history{.latest = *runs.back(), .runs = runs.size(), .slowdowns = slowdowns_in(runs)};
  std::set<std::string> seen;
  // A new failure comes before an old one, and other kinds have no last pass.
  Kind kind_of_last_pass = Kind::flaky;
  for (const RunSummary* run : runs | std::views::reverse | std::views::take(recent_runs)) {
    for (const JudgedCase& judged : run->cases()) {
      if (judged.status != Status::fail || !seen.insert(judged.id).second) {
        continue;
      }
      const std::vector<Sighting> sightings = sightings_of(judged.id, runs);
      const auto change = sightings.front().run == runs.back() ? change_in(sightings) : std::nullopt;
      if (!change) {
        continue;
      }
      history.cases.push_back(*change);
      const auto first = start_of_failures(sightings);
      const auto passed =
          std::find_if(first, sightings.end(), [](const Sighting& each) { return each.failure == nullptr; });
      for (const auto landmark : {first, std::next(first), passed}) {
        if (landmark != sightings.end()) {
          history.landmarks.insert(landmark->run->path);
        }
      }
      if (change->kind < kind_of_last_pass && passed != sightings.end()) {
        kind_of_last_pass = change->kind;
        history.last_pass = *passed->run;
        history.changed = differences(passed->run->facts, first->run->facts);
      }
    }
  }
  std::ranges::stable_sort(history.cases, {}, &CaseChange::kind);
  if (history.has(Kind::new_failure) && kind_of_last_pass != Kind::new_failure) {
    history.last_pass.reset();
    history.changed.clear();
  }
  return history;
}

}  // namespace gfxcheck
