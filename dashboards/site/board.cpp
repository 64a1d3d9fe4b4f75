#include "dashboards/site/board.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace gfxcheck::site {
namespace {

// A matrix knows a build by all its files, and a lone check by those that it loads.
using Aliases = std::map<std::string, std::string>;

Build build_of(const DeviceRun& seen, const Aliases& aliases) {
  Build build{seen.build_name, seen.run.fact("build"), seen.builtin, seen.setup.community};
  if (build.community || build.builtin) {
    build.sha256 = build.community ? "" : seen.engine_sha256;
  } else if (seen.engine.empty() && aliases.contains(seen.engine_sha256)) {
    build.sha256 = aliases.at(seen.engine_sha256);
  }
  return build;
}

void rank(std::deque<Build>& builds) {
  std::vector<Build*> in_order;
  std::ranges::transform(builds, std::back_inserter(in_order), [](Build& build) { return &build; });
  std::ranges::stable_sort(in_order, [](const Build* left, const Build* right) {
    return left->builtin != right->builtin ? left->builtin : is_naturally_before(left->name, right->name);
  });
  for (size_t index = 0; index < in_order.size(); ++index) {
    in_order[index]->rank = index;
  }
}

void follow(const std::vector<BoardRun*>& track) {
  std::vector<const RunSummary*> timed;
  const BoardRun* last_verdict = nullptr;
  for (BoardRun* entry : track) {
    const DeviceRun& seen = *entry->seen;
    entry->previous = last_verdict;
    if (seen.mark != Mark::untested) {
      last_verdict = entry;
    } else if (last_verdict != nullptr && seen.device.empty()) {
      // A run that never started belongs in the row where its result is missed.
      entry->setup = last_verdict->setup;
    }
    // The community's rates are of many machines.
    if (!seen.run.rates.empty() && !seen.setup.community) {
      timed.push_back(&seen.run);
      entry->slowdowns = slowdowns_in(timed);
    }
  }
}

// Running again mends nothing, so a pass after a failure is no pass.
Square square_of_track(const BoardRuns& runs) {
  Square square{Mark::untested, runs.back()};
  bool passed = false;
  for (const BoardRun* entry : runs) {
    const Mark mark = entry->seen->mark;
    passed = passed || is_right(mark) || entry->seen->partial;
    if (mark != Mark::untested && (is_failure(mark) || !is_failure(square.mark))) {
      square = {mark, entry};
    }
  }
  return {passed && square.mark == Mark::fail ? Mark::flaky : square.mark, square.entry};
}

// A cell with no verdict is a gap. A check that someone tried by hand is not.
bool tells_more(const Square& one, const Square& other) {
  const auto weight = [](const Square& square) {
    return std::pair(square.mark != Mark::untested || !square.entry->seen->engine.empty(), square.mark);
  };
  if (weight(one) != weight(other)) {
    return weight(one) > weight(other);
  }
  return one.entry->seen->run.cases().size() > other.entry->seen->run.cases().size();
}

}  // namespace

Board::Board(std::vector<const DeviceRun*> device_runs) {
  std::ranges::stable_sort(device_runs, {},
                           [](const DeviceRun* seen) -> const auto& { return seen->run.started; });
  Aliases aliases;
  for (const DeviceRun* seen : device_runs) {
    if (!seen->engine.empty() && !seen->engine_sha256.empty()) {
      aliases[seen->engine_sha256] = seen->run.fact("build");
    }
  }
  std::map<std::tuple<bool, bool, std::string>, Build*> known;
  std::map<std::string, std::vector<BoardRun*>> by_track;
  for (const DeviceRun* seen : device_runs) {
    Build fresh = build_of(*seen, aliases);
    Build*& build = known[{fresh.community, fresh.builtin, fresh.sha256.empty() ? fresh.name : fresh.sha256}];
    build = build != nullptr ? build : &builds.emplace_back(std::move(fresh));
    // An audit knows only the name in the matrix file.
    build->name = seen->run.fact("label").empty() ? build->name : seen->build_name;
    build->last_run = seen->run.started;
    by_track[seen->track].push_back(&entries.emplace_back(BoardRun{seen, build, seen->setup}));
  }
  rank(builds);
  for (const auto& [name, track] : by_track) {
    follow(track);
    tracks[name].assign(track.begin(), track.end());
    std::map<std::pair<Setup, size_t>, BoardRuns> alike;
    for (const BoardRun* entry : track) {
      alike[{entry->setup, entry->build->rank}].push_back(entry);
    }
    for (const auto& [place, runs] : alike) {
      const Square square = square_of_track(runs);
      Square& shown = rows[place.first][place.second];
      shown = shown.entry == nullptr || tells_more(square, shown) ? square : shown;
    }
  }
}

}  // namespace gfxcheck::site
