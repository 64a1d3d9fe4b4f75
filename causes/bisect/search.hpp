#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "report/bisection_record.hpp"

namespace gfxcheck::bisect {

// Candidates come after their parents. The first is the old end, and the last the new end.
using Parents = std::vector<std::vector<size_t>>;

struct SearchRules {
  // The change sought ends the fault.
  bool finds_fix = false;
  double confidence = 0.95;
  // A pass is as certain as a failure.
  bool exact = false;
};

struct Advice {
  // What to run next. Nothing once the search is over.
  std::optional<size_t> next;
  // Those that may be the change. There are several if skips hide it, and none if the results contradict.
  std::vector<size_t> suspects;
  // That the change is among them.
  double confidence = 0;
};

// A failure is proof, and a pass is not: a fault may show in only some runs. So a candidate that
// passes is run until the chance of a miss, at any rate that fits the failures so far, is small
// enough. Runs are cheap beside builds, so that happens before moving on. The bad end must have failed.
Advice advise(const Parents& parents, const std::vector<Tally>& tallies, const SearchRules& rules);

// Whether each candidate is `candidate` or one of its ancestors.
std::vector<bool> history_of(const Parents& parents, size_t candidate);

}  // namespace gfxcheck::bisect
