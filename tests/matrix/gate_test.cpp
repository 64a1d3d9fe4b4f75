#include "matrix/gate.hpp"

#include <gmock/gmock.h>

#include "fixtures.hpp"
#include "made_up_reports.hpp"
#include "support/calendar.hpp"

namespace gfxcheck {
namespace {

class Gate : public OneCell {
protected:
  CellStatus status_if(const std::function<void(Report&)>& change) const {
    Report changed = report();
    change(changed);
    return status({changed});
  }
};

TEST_F(Gate, OnlyAWholeReportOfTheseBytesOnThisHardwarePasses) {
  EXPECT_EQ(status({report()}), CellStatus::pass);
  EXPECT_EQ(status_if([](Report& it) { it.suite = "soak"; }), CellStatus::pass);
  EXPECT_EQ(status({}), CellStatus::missing);
  EXPECT_EQ(status_if([](Report& it) { it.complete = false; }), CellStatus::error);
  EXPECT_EQ(status_if([](Report& it) { it.cases.clear(); }), CellStatus::unchecked);
  const std::vector<std::function<void(Report&)>> spoilers{
      [](Report& it) { it.cell->build_sha256 = "other"; },
      [](Report& it) { it.cell->build_sha256 = ""; },
      [](Report& it) { it.cell->setup.clear(); },
      [](Report& it) { it.suite = "quick"; },
      [](Report& it) { it.only = {"a/*"}; },
      [](Report& it) { it.devices[0].kind = DeviceKind::software; },
      [](Report& it) { it.devices[0].kind = DeviceKind::emulated; },
      [](Report& it) { it.devices[0].kind = DeviceKind::unknown; },
      [](Report& it) { it.origin = Origin::community; },
      [](Report& it) { it.devices[0].gfx = "gfx1201"; },
      [](Report& it) { it.devices.clear(); },
      [](Report& it) { it.engine.variables["GGML_VK_DISABLE_COOPMAT"] = "1"; },
      [](Report& it) { it.started = timestamp(3); },
      [](Report& it) { it.started = timestamp(-3650); }};
  for (size_t index = 0; index < spoilers.size(); ++index) {
    EXPECT_EQ(status_if(spoilers[index]), CellStatus::stale) << index;
  }
}

TEST_F(Gate, AnAuditDoesNotStandForARun) {
  RunSummary run = summarise(report(), "report.json");
  const std::array<const RunSummary*, 1> runs{&run};
  EXPECT_EQ(judge_cell(cell, wanted, "standard", runs).status, CellStatus::pass);
  run.is_audit = true;
  EXPECT_EQ(judge_cell(cell, wanted, "standard", runs).status, CellStatus::stale);
}

TEST_F(Gate, ASkipBlocksUnlessThePlanMadeItOrItIsExpected) {
  const auto skip = [](const char* reason) {
    return CaseResult{
        .model = "b", .scenario = "decode", .device = "Vulkan0", .status = Status::skip, .reason = reason};
  };
  Report left_out = report();
  left_out.cases.push_back(skip(skip_reason::not_applicable));
  left_out.plan->not_applicable = {"b/decode"};
  EXPECT_EQ(status({left_out}), CellStatus::pass);
  for (const char* reason : {skip_reason::not_applicable, skip_reason::unsupported, skip_reason::unproven,
                             skip_reason::not_reached}) {
    EXPECT_EQ(status({report({skip(reason)})}), CellStatus::unchecked) << reason;
  }
  wanted.expectations = {{"b/*", {skip_reason::unsupported}, "why"}};
  EXPECT_EQ(status({report({skip(skip_reason::unsupported)})}), CellStatus::pass);
}

TEST_F(Gate, AGlobStandsForAnyFaultButExcusesNoSkip) {
  wanted.expectations = {{"b/*", {"*"}, "why"}};
  EXPECT_EQ(status({report({failing_case("b", "prompt", {"crash", "gpu-hang"})})}),
            CellStatus::known_failure);
  const CaseResult skip{.model = "b",
                        .scenario = "decode",
                        .device = "Vulkan0",
                        .status = Status::skip,
                        .reason = skip_reason::unproven};
  EXPECT_EQ(status({report({skip})}), CellStatus::unchecked);
}

TEST_F(Gate, AnExpectationCoversOnlyItsOwnFailureUntilItExpires) {
  wanted.expectations = {{"*/prompt", {"crash"}, "why", timestamp().substr(0, 10)}};
  const Report crashed = report({failing_case("b", "prompt", {"crash"})});
  EXPECT_EQ(status({crashed}), CellStatus::known_failure);
  EXPECT_EQ(status({report({failing_case("b", "prompt", {"crash", "non-finite"})})}), CellStatus::fail);
  EXPECT_EQ(status({report({failing_case("b", "decode", {"crash"})})}), CellStatus::fail);
  EXPECT_EQ(status({report()}), CellStatus::unexpected_pass);
  wanted.expectations.front().expires = timestamp(1).substr(0, 10);
  EXPECT_EQ(status({crashed}), CellStatus::fail);
  EXPECT_EQ(status({report()}), CellStatus::pass);
}

TEST_F(Gate, RunningAgainDoesNotClearAFailureButANewDriverDoes) {
  Report failed = report({failing_case("b", "decode", {"wrong-logits"})}, 0.5);
  EXPECT_EQ(status({report({}, 1), failed}), CellStatus::fail);
  EXPECT_EQ(status({failed, report()}), CellStatus::flaky);
  failed.suite = "quick";
  EXPECT_EQ(status({failed, report()}), CellStatus::flaky);
  failed.devices[0].driver_version = "24";
  EXPECT_EQ(status({failed, report()}), CellStatus::pass);
}

TEST_F(Gate, AnUnfinishedRunOnANewDriverOutweighsAnOlderPass) {
  Report hung = report();
  hung.complete = false;
  hung.devices[0].driver_version = "26";
  EXPECT_EQ(status({report({}, 1), hung}), CellStatus::error);
}

TEST_F(Gate, WeakEvidenceBlocksOnlyWhenTheFileAsksForStrictEvidence) {
  Report partial = report();
  partial.cases[0].evidence->share = 0.5;
  EXPECT_EQ(status({partial}), CellStatus::pass);
  matrix = Matrix::parse(
      R"({"format": 1, "evidence": "strict", "engines": {"e": {"builtin": true}}, "targets": {"gfx1100": {}}})",
      "m");
  cell = plan_matrix(matrix).cells.front();
  EXPECT_EQ(status({partial}), CellStatus::unchecked);
  EXPECT_EQ(status({report()}), CellStatus::pass);
}

}  // namespace
}  // namespace gfxcheck
