#include "validation/case_runner.hpp"

#include <cmath>

#include <gmock/gmock.h>

#include "fixtures.hpp"

namespace gfxcheck {
namespace {

using testing::ElementsAre;

// Gives the reference's own rows, after `spoil` has had each. It drops a row that is left empty.
class SpoiledSession : public Session {
public:
  using Spoil = std::function<void(size_t position, std::vector<float>& logits)>;

  SpoiledSession(const GoldenAndReference& expected, Spoil spoil, Outcome outcome)
      : expected_(expected), spoil_(std::move(spoil)), outcome_(std::move(outcome)) {}

  Outcome run(const Scenario& scenario, Capture& capture) override {
    capture.begin(scenario);
    expected_.reference->evaluate(expected_.golden->header().streams,
                                  [&](size_t row, std::span<const float> right) {
                                    std::vector logits(right.begin(), right.end());
                                    spoil_(row, logits);
                                    if (!logits.empty()) {
                                      capture.row({.position = static_cast<int>(row)}, logits);
                                    }
                                  });
    return outcome_;
  }

private:
  GoldenAndReference expected_;
  Spoil spoil_;
  Outcome outcome_;
};

const Outcome on_the_gpu{.work = Work{{{"Vulkan0", 1}}}};

void keep(size_t /*position*/, std::vector<float>& /*logits*/) {}

class Case : public testing::TestWithParam<RowForm> {
protected:
  CaseResult run(const SpoiledSession::Spoil& spoil, const Outcome& outcome = on_the_gpu) const {
    const GoldenAndReference expected{&golden, &model.reference()};
    SpoiledSession session(expected, spoil, outcome);
    CaseResult result;
    run_case(session, {&model.gguf(), {"Vulkan0"}}, spec.with_tokens(golden.header().streams), expected,
             result);
    return result;
  }

  static std::vector<std::string> faults(const CaseResult& result) {
    EXPECT_EQ(result.status == Status::fail, has_fault(result.findings));
    return classes_of(result.findings, Severity::fault);
  }

  TestModel model{{.vocabulary = 4001}};
  ScenarioSpec spec = prompt_of(24);
  Golden golden = model.golden_for({spec}, GetParam());
};

TEST_P(Case, PassesRightRowsEvenIfTheyAreShifted) {
  const CaseResult result = run([](size_t, std::vector<float>& logits) {
    std::ranges::for_each(logits, [](float& logit) { logit -= 7; });
  });
  EXPECT_EQ(result.status, Status::pass);
  EXPECT_EQ(result.phases.at(0).top1_agreement, 1);
  EXPECT_LT(result.phases.at(0).kl_divergence, 1e-5);
}

TEST_P(Case, FailsOneNonFiniteLogitAnywhere) {
  for (const float wrong : {NAN, INFINITY, -INFINITY}) {
    for (const size_t token : {0, 2000, 4000}) {
      const CaseResult result = run([&](size_t position, std::vector<float>& logits) {
        logits[token] = position == 9 ? wrong : logits[token];
      });
      EXPECT_THAT(faults(result), ElementsAre("non-finite")) << wrong << " at " << token;
      EXPECT_EQ(result.phases.at(0).first_wrong->position, 9);
    }
  }
}

TEST_P(Case, FailsRowsThatAreFlatHugeOrSlightlyScaled) {
  for (const float factor : {0.0F, 1e30F, 1.05F}) {
    const CaseResult result = run([&](size_t, std::vector<float>& logits) {
      std::ranges::for_each(logits, [&](float& logit) { logit *= factor; });
    });
    EXPECT_THAT(faults(result), ElementsAre("wrong-logits")) << factor;
  }
}

TEST_P(Case, NamesOneWrongLogitInOneRow) {
  const CaseResult result = run([](size_t position, std::vector<float>& logits) {
    logits.back() = position == 17 ? 10 : logits.back();
  });
  EXPECT_THAT(faults(result), ElementsAre("wrong-logits"));
  EXPECT_EQ(result.phases.at(0).first_wrong->position, 17);
  EXPECT_EQ(result.phases.at(0).first_wrong->token, 4000);
}

TEST_P(Case, NeverPassesWithARowMissing) {
  const CaseResult result = run(
      [](size_t position, std::vector<float>& logits) { logits.resize(position == 3 ? 0 : logits.size()); });
  EXPECT_EQ(result.status, Status::error);
}

TEST_P(Case, NeverPassesUnlessTheRequestedDeviceDidTheWork) {
  EXPECT_EQ(run(keep, {}).reason, skip_reason::unproven);
  EXPECT_THAT(faults(run(keep, {.work = Work{{{"CPU", 0.9}, {"Vulkan0", 0.1}}}})),
              ElementsAre("cpu-fallback"));
  EXPECT_THAT(faults(run(keep, {.work = Work{{{"Vulkan1", 1}}}})), ElementsAre("wrong-device"));
  const CaseResult mostly = run(keep, {.work = Work{{{"Vulkan0", 1}}, {"FLASH_ATTN_EXT"}}});
  EXPECT_THAT(classes_of(mostly.findings, Severity::warning), ElementsAre("partial-cpu-fallback"));
}

TEST_P(Case, TellsTheEnginesFailuresFromOurOwn) {
  using Kind = Failure::Kind;
  EXPECT_THAT(faults(run(keep, {Failure{Kind::crashed}})), ElementsAre("crash"));
  EXPECT_THAT(faults(run(keep, {Failure{Kind::timed_out}})), ElementsAre("timeout"));
  EXPECT_THAT(faults(run(keep, {Failure{Kind::crashed, "", "ROCm error: invalid device function"}})),
              ElementsAre("missing-code-object"));
  EXPECT_EQ(
      run(keep, {Failure{Kind::crashed, "", "error loading model: unknown model architecture: 'x'"}}).reason,
      skip_reason::unsupported);
  EXPECT_EQ(run(keep, {Failure{Kind::harness}}).status, Status::error);
}

INSTANTIATE_TEST_SUITE_P(RowForms, Case, testing::Values(RowForm::whole, RowForm::compact),
                         [](const auto& form) { return form.param == RowForm::whole ? "whole" : "compact"; });

}  // namespace
}  // namespace gfxcheck
