#include <gmock/gmock.h>

#include "causes/locate/culprit.hpp"
#include "causes/locate/trace_judge.hpp"
#include "support/random.hpp"

namespace gfxcheck {
namespace {

using Culprit = Blame::Culprit;

Culprit culprit_of(const CulpritEvidence& evidence) {
  Blame blame;
  judge_culprit(evidence, blame);
  EXPECT_EQ(blame.advice.empty(), blame.culprit != Culprit::unknown);
  return blame.culprit;
}

TEST(Culprit, IsNamedOnlyOnEnoughEvidence) {
  EXPECT_EQ(culprit_of({.probe_failed = true}), Culprit::driver);
  EXPECT_EQ(culprit_of({.control_fails = true, .passes_on_another_driver = true}), Culprit::driver);
  EXPECT_EQ(culprit_of({.fails_on_another_driver = true}), Culprit::engine);
  EXPECT_EQ(culprit_of({.audit_explains = true}), Culprit::engine);
  EXPECT_EQ(culprit_of({.control_fails = true}), Culprit::unknown);
  EXPECT_EQ(culprit_of({.control_fails = false}), Culprit::unknown);
  EXPECT_EQ(culprit_of({.control_fails = false, .passes_on_another_driver = true}), Culprit::unknown);
}

// A product that is off by 1% where the CPU's own is too, a norm that is off by 2%, and a start with no end.
const std::string trace =
    "end\tMUL_MAT \tMUL_MAT\tQcur-3 |f32|256 8 1 1 ;blk.3.attn_q.weight |q4_0|256 256 1 1 "
    "\t10000\t30000\t9000\t30000\t0\t256000000\n"
    "start\tRMS_NORM \tRMS_NORM\tnode_9 |f32|64 4 8 1 ;node_8 |f32|64 4 8 1 \n"
    "end\tRMS_NORM \tRMS_NORM\tnode_9 |f32|64 4 8 1 ;node_8 |f32|64 4 8 1 \t20000\t15000\t0\t0\t0\t0\n";

TEST(TraceJudge, NamesTheFirstStepBeyondItsOwnNoise) {
  const auto wrong = judge_trace(trace).first_wrong;
  ASSERT_TRUE(wrong);
  EXPECT_EQ(wrong->operation, "RMS_NORM");
  EXPECT_EQ(wrong->layer, 3);
  EXPECT_THAT(wrong->result.shape, testing::ElementsAre(64, 4, 8));
}

TEST(TraceJudge, KnowsWhereATraceBreaksOff) {
  const TraceReading reading =
      judge_trace(trace.substr(0, trace.rfind("\t20000")).substr(0, trace.rfind("end")));
  EXPECT_FALSE(reading.first_wrong);
  ASSERT_TRUE(reading.unfinished);
  EXPECT_EQ(reading.unfinished->result.name, "node_9");
}

TEST(TraceJudge, SurvivesDamage) {
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string damaged = trace;
    for (int change = 0; change < 4; ++change) {
      damaged[random.below(damaged.size())] = "\t\n|; 9x"[random.below(7)];
    }
    EXPECT_LE(judge_trace(damaged).steps, 2U);
  }
}

}  // namespace
}  // namespace gfxcheck
