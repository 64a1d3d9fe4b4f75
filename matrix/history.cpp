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

std::optional<CaseChange> change_in(const std::vector<Sighting>& sightings) {
  const Sighting& now = sightings.front();
  const auto last_failure = std::ranges::find_if(sightings, &Sighting::failure);
  const auto recent = std::span(sightings).first(std::min(sightings.size(), recent_runs));
  const bool went_both_ways = std::ranges::any_of(recent, [&](const Sighting& earlier) {
    return (earlier.failure == nullptr) != (now.failure == nullptr) && is_same_setup(*earlier.run, *now.run);
  });
  const auto stretch_end = std::find_if(last_failure, sightings.end(), [&](const Sighting& earlier) {
    return earlier.failure == nullptr || earlier.failure->classes != last_failure->failure->classes;
  });
  CaseChange change{Kind::flaky, *last_failure->failure, std::prev(stretch_end)->run->started};
  if (went_both_ways) {
    return change;
  }
  if (now.failure != nullptr) {
    change.kind = stretch_end == sightings.begin() + 1 ? Kind::new_failure : Kind::old_failure;
    return change;
  }
  change.kind = Kind::fixed;
  return last_failure == sightings.begin() + 1 ? std::optional(change) : std::nullopt;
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
      const auto passed = std::ranges::find(sightings, nullptr, &Sighting::failure);
      if (change->kind == Kind::new_failure && !history.last_pass && passed != sightings.end()) {
        history.last_pass = *passed->run;
        history.changed = differences(passed->run->facts, history.latest.facts);
      }
    }
  }
  std::ranges::stable_sort(history.cases, {}, &CaseChange::kind);
  return history;
}

}  // namespace gfxcheck
