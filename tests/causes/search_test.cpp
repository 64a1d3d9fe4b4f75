#include "causes/bisect/search.hpp"

#include <bit>
#include <functional>

#include <gmock/gmock.h>

#include "support/random.hpp"

namespace gfxcheck::bisect {
namespace {

struct Outcome {
  std::vector<size_t> suspects;
  int builds = 0;
  int runs = 0;
};

Parents chain(size_t commits) {
  Parents parents(commits + 1);
  for (size_t index = 1; index <= commits; ++index) {
    parents[index] = {index - 1};
  }
  return parents;
}

// As Stage does it. Going back to a candidate counts as building it again.
Outcome search(const Parents& parents, size_t change, float rate, Random& random, bool finds_fix = false,
               const std::function<bool(size_t)>& is_broken = {}) {
  std::vector<Tally> tallies(parents.size());
  Outcome outcome;
  std::optional<size_t> built;
  const auto test = [&](size_t candidate) {
    outcome.builds += std::exchange(built, candidate) != candidate ? 1 : 0;
    if (is_broken && is_broken(candidate)) {
      tallies[candidate].skipped = true;
      return;
    }
    ++outcome.runs;
    const bool bad = history_of(parents, candidate)[change] != finds_fix;
    ++(bad && random.between(0, 1) < rate ? tallies[candidate].failures : tallies[candidate].passes);
  };
  const size_t bad_end = finds_fix ? 0 : parents.size() - 1;
  while (tallies[bad_end].failures < 4) {
    test(bad_end);
  }
  test(parents.size() - 1 - bad_end);
  Advice advice = advise(parents, tallies, {finds_fix});
  for (; advice.next; advice = advise(parents, tallies, {finds_fix})) {
    test(*advice.next);
  }
  outcome.suspects = advice.suspects;
  return outcome;
}

TEST(Search, ACleanHistoryTakesTheFewestBuilds) {
  Random random(1);
  for (const size_t commits : {1, 2, 3, 7, 33, 64, 100}) {
    for (size_t change = 1; change <= commits; ++change) {
      for (const bool finds_fix : {false, true}) {
        const Outcome outcome = search(chain(commits), change, 1, random, finds_fix);
        ASSERT_THAT(outcome.suspects, testing::ElementsAre(change));
        ASSERT_LE(outcome.builds, std::bit_width(commits - 1) + 2) << change << " of " << commits;
      }
    }
  }
}

TEST(Search, AFaultIn3RunsOf10IsFoundAmong1000Commits) {
  constexpr int trials = GFXCHECK_SANITIZED ? 20 : 300;
  Random random(1);
  int right = 0;
  Outcome total;
  for (int trial = 0; trial < trials; ++trial) {
    const size_t change = 1 + random.below(1000);
    const Outcome outcome = search(chain(1000), change, 0.3F, random);
    right += outcome.suspects == std::vector{change} ? 1 : 0;
    total.builds += outcome.builds;
    total.runs += outcome.runs;
  }
  std::printf("right in %d of %d, with a mean of %.1f builds and %.0f runs\n", right, trials,
              1.0 * total.builds / trials, 1.0 * total.runs / trials);
  EXPECT_GE(right, trials * 95 / 100);
}

TEST(Search, WithMergesAndSkipsTheChangeIsAlwaysAmongTheSuspects) {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    Parents parents = chain(40);
    for (size_t fork = 1 + random.below(5); fork + 8 < parents.size(); fork += 8 + random.below(4)) {
      // Two branches leave `fork`, and meet again six commits later.
      parents[fork + 3] = {fork};
      parents[fork + 6] = {fork + 2, fork + 5};
    }
    const size_t change = 1 + random.below(40);
    const size_t broken = 1 + random.below(36);
    const auto is_broken = [&](size_t candidate) {
      return trial % 2 == 0 && candidate >= broken && candidate < broken + 4;
    };
    const Outcome outcome = search(parents, change, 1, random, trial % 3 == 0, is_broken);
    ASSERT_THAT(outcome.suspects, testing::Contains(change));
    ASSERT_TRUE(outcome.suspects.size() == 1 || std::ranges::any_of(outcome.suspects, is_broken));
  }
}

}  // namespace
}  // namespace gfxcheck::bisect
