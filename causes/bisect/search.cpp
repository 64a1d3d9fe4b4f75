#include "causes/bisect/search.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace gfxcheck::bisect {
namespace {

// The chance of that many passes of bad candidates, after that many failures. Beforehand, a fault is
// as likely to show in every run as to show at some rate, and all rates are alike.
double chance_of_misses(int misses, int failures) {
  const double at_some_rate =
      std::exp(std::lgamma(failures + 1) + std::lgamma(misses + 1) - std::lgamma(failures + misses + 2));
  return misses == 0 ? 1 : at_some_rate / (1 + 1.0 / (failures + 1));
}

// Hypothesis h says that candidate h is the change, except that 0 says that all are bad.
class Hypotheses {
public:
  Hypotheses(const Parents& parents, const std::vector<Tally>& tallies, const SearchRules& rules)
      : parents_(parents), rules_(rules), misses_(parents.size()), refuted_(parents.size()) {
    for (size_t candidate = 0; candidate < tallies.size(); ++candidate) {
      const Tally& tally = tallies[candidate];
      failures_ += tally.failures;
      const std::vector<bool> bad =
          tally.passes + tally.failures > 0 ? making_bad(candidate) : std::vector<bool>();
      for (size_t change = 0; change < bad.size(); ++change) {
        misses_[change] += bad[change] ? tally.passes : 0;
        refuted_[change] = refuted_[change] || (!bad[change] && tally.failures > 0);
      }
      sure_misses_ += tally.failures > 0 ? tally.passes : 0;
    }
  }

  // Those under which no candidate that only passed is bad.
  std::vector<size_t> suspects() const {
    std::vector<size_t> found;
    for (size_t change = 1; change < parents_.size(); ++change) {
      if (!refuted_[change] && misses_[change] == sure_misses_) {
        found.push_back(change);
      }
    }
    return found;
  }

  // The weight of the others, where a suspect has 1. If `candidate` is given, of those that make it bad.
  double doubt(std::optional<size_t> candidate = {}) const {
    const std::vector<bool> counts = candidate ? making_bad(*candidate) : std::vector(parents_.size(), true);
    std::map<int, int> with_misses;
    for (size_t change = 0; change < parents_.size() && !rules_.exact; ++change) {
      if (counts[change] && !refuted_[change] && misses_[change] > sure_misses_) {
        ++with_misses[misses_[change]];
      }
    }
    double sum = 0;
    for (const auto& [misses, count] : with_misses) {
      sum += count * chance_of_misses(misses, failures_);
    }
    return sum / chance_of_misses(sure_misses_, failures_);
  }

private:
  std::vector<bool> making_bad(size_t candidate) const {
    std::vector<bool> bad = history_of(parents_, candidate);
    if (rules_.finds_fix) {
      bad.flip();
    }
    bad.front() = true;
    return bad;
  }

  const Parents& parents_;
  SearchRules rules_;
  std::vector<int> misses_;
  std::vector<bool> refuted_;
  int failures_ = 0;
  int sure_misses_ = 0;
};

// How many of the suspects each candidate's history holds.
std::vector<size_t> suspects_held(const Parents& parents, const std::vector<size_t>& suspects) {
  std::vector<size_t> held(parents.size());
  for (size_t candidate = 1; candidate < parents.size(); ++candidate) {
    if (parents[candidate].size() == 1) {
      held[candidate] =
          held[parents[candidate].front()] + (std::ranges::binary_search(suspects, candidate) ? 1 : 0);
    } else {
      const std::vector<bool> history = history_of(parents, candidate);
      held[candidate] = std::ranges::count_if(suspects, [&](size_t suspect) { return history[suspect]; });
    }
  }
  return held;
}

std::optional<size_t> best_split(const Parents& parents, const std::vector<Tally>& tallies,
                                 const std::vector<size_t>& suspects) {
  const std::vector<size_t> held = suspects_held(parents, suspects);
  std::vector<size_t> skipped;
  for (size_t candidate = 0; candidate < parents.size(); ++candidate) {
    if (tallies[candidate].skipped && held[candidate] > 0 && held[candidate] < suspects.size()) {
      skipped.push_back(candidate);
    }
  }
  std::optional<size_t> best;
  double best_score = 0;
  for (size_t candidate = 0; candidate < parents.size(); ++candidate) {
    auto score = static_cast<double>(
        tallies[candidate].skipped ? 0 : std::min(held[candidate], suspects.size() - held[candidate]));
    // What can't be built comes in stretches, so the neighbours of such a candidate are a poor bet.
    for (const size_t other : skipped) {
      const double distance = std::abs(static_cast<double>(other) - static_cast<double>(candidate));
      score *= distance / (distance + 2);
    }
    if (score > best_score) {
      best = candidate;
      best_score = score;
    }
  }
  return best;
}

}  // namespace

std::vector<bool> history_of(const Parents& parents, size_t candidate) {
  std::vector<bool> history(parents.size());
  history[candidate] = true;
  for (size_t later = candidate; later > 0; --later) {
    for (const size_t parent : parents[later]) {
      history[parent] = history[parent] || history[later];
    }
  }
  return history;
}

Advice advise(const Parents& parents, const std::vector<Tally>& tallies, const SearchRules& rules) {
  const Hypotheses hypotheses(parents, tallies, rules);
  const double doubt = hypotheses.doubt();
  Advice advice{.suspects = hypotheses.suspects(), .confidence = 1 / (1 + doubt)};
  if (advice.suspects.empty()) {
    return {};
  }
  std::optional<size_t> most_doubted;
  double its_doubt = 0;
  for (size_t candidate = 0; candidate < parents.size(); ++candidate) {
    const Tally& tally = tallies[candidate];
    const double own =
        tally.passes > 0 && tally.failures == 0 && !tally.skipped ? hypotheses.doubt(candidate) : 0;
    if (own > its_doubt) {
      most_doubted = candidate;
      its_doubt = own;
    }
  }
  const double allowed = 1 / rules.confidence - 1;
  // Most is kept back, so that what later runs teach of the rate seldom sends us back to build one again.
  advice.next = its_doubt > allowed / 5 ? most_doubted : best_split(parents, tallies, advice.suspects);
  if (!advice.next && doubt > allowed) {
    advice.next = most_doubted;
  }
  return advice;
}

}  // namespace gfxcheck::bisect
