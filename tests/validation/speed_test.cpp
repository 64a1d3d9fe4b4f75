#include <cmath>

#include <gmock/gmock.h>

#include "support/random.hpp"
#include "validation/judges/speed_judge.hpp"
#include "validation/speed/workload.hpp"

namespace gfxcheck {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Difference = Comparison::Difference;

constexpr int runs = 1000;

// Of runs that each compare 12 rates in 8 rounds, on a machine whose speed drifts.
int runs_that_differ(double true_ratio, double noise, Difference wanted) {
  constexpr size_t comparisons = 12;
  Random random(1);
  int count = 0;
  for (int run = 0; run < runs; ++run) {
    bool differs = false;
    for (size_t rate = 0; rate < comparisons; ++rate) {
      std::vector<double> own;
      std::vector<double> other;
      for (int round = 0; round < 8; ++round) {
        const double machine = random.between(50, 100);
        own.push_back(machine * (rate == 0 ? true_ratio : 1) * std::exp(noise * random.bell()));
        other.push_back(machine * std::exp(noise * random.bell()));
      }
      const Difference found = compare_rates(own, other, comparisons).difference;
      differs |= wanted == Difference::none ? found != wanted : rate == 0 && found == wanted;
    }
    count += differs ? 1 : 0;
  }
  return count;
}

TEST(Speed, EqualBuildsRarelyDiffer) {
  EXPECT_LE(runs_that_differ(1, 0.01, Difference::none), runs / 100);
  // At the limit of 50, give or take the luck of the draw.
  EXPECT_LE(runs_that_differ(1, 0.1, Difference::none), 65);
}

TEST(Speed, ATenthIsFoundEitherWay) {
  EXPECT_GE(runs_that_differ(0.9, 0.02, Difference::slower), runs * 99 / 100);
  EXPECT_GE(runs_that_differ(1.1, 0.02, Difference::faster), runs * 99 / 100);
}

TEST(Speed, LosingToTheCpuIsAFaultOnlyForACardWithALargeModel) {
  const Speed losing{.rates = {{.phase = "decode", .median = 10, .on_cpu = 11}},
                     .bytes_per_token = 1U << 30U};
  Speed winning = losing;
  winning.rates.front().median = 12;
  Speed small = losing;
  small.bytes_per_token = 1U << 20U;
  const Device radeon{"ROCm0", "AMD Radeon RX 7900 XTX"};
  const Device laptop{"ROCm0", "AMD Radeon Graphics", true};
  EXPECT_THAT(classes_of(judge_speed(losing, radeon, {}, true), Severity::fault), ElementsAre("slow"));
  EXPECT_THAT(judge_speed(winning, radeon, {}, true), IsEmpty());
  for (const Findings& excused : {judge_speed(losing, laptop, {}, true), judge_speed(small, radeon, {}, true),
                                  judge_speed(losing, radeon, {.cpu_may_help = true}, true)}) {
    EXPECT_FALSE(has_fault(excused));
    EXPECT_THAT(classes_of(excused, Severity::warning), ElementsAre("slow"));
  }
}

TEST(Speed, EachPromptStartsAtItsDepth) {
  std::vector<int> starts;
  for (const Step& step : Workload{{0, 10, 100}, 16, 4}.spec({}).with_tokens().steps) {
    if (const auto* decode = std::get_if<step::Decode>(&step);
        decode && decode->phase.starts_with("prompt")) {
      starts.push_back(decode->segments.front().position);
    }
  }
  EXPECT_THAT(starts, ElementsAre(0, 10, 100));
}

}  // namespace
}  // namespace gfxcheck
