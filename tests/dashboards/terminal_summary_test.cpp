#include "dashboards/terminal_summary.hpp"

#include <gmock/gmock.h>

#include "made_up_reports.hpp"

namespace gfxcheck {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

Report report_with(const std::vector<Status>& statuses) {
  Report report{.complete = true, .engine = {.label = "llama.cpp b1"}, .devices = {{"Vulkan0", "A GPU"}}};
  report.plan.emplace();
  for (const Status status : statuses) {
    CaseResult result = passing_case("decode");
    result.model = "dense-f16";
    result.status = status;
    if (status == Status::fail) {
      result.findings = {{"wrong-logits", "error 1.4, limit 0.05"}};
    }
    if (status == Status::skip) {
      result.reason = skip_reason::not_applicable;
      result.runs = 0;
    }
    (status == Status::skip ? report.plan->not_applicable : report.plan->run).push_back(result.id());
    report.cases.push_back(result);
  }
  return report;
}

std::string summary_of(const Report& report) {
  return terminal_summary(report, {{"gfxcheck", "check", "--engine", "my build"}, {}, "out"});
}

TEST(TerminalSummary, LeadsWithTheVerdict) {
  EXPECT_THAT(summary_of(report_with({Status::pass, Status::skip})),
              StartsWith("PASS  llama.cpp b1 on A GPU"));
  EXPECT_THAT(summary_of(report_with({Status::error, Status::fail})), StartsWith("FAIL"));
  EXPECT_THAT(summary_of(report_with({Status::pass, Status::error})), StartsWith("UNTESTED"));
  EXPECT_THAT(summary_of(report_with({Status::skip})), StartsWith("UNTESTED"));
}

TEST(TerminalSummary, GivesTheEvidenceAndACommandToPaste) {
  const std::string summary = summary_of(report_with({Status::pass, Status::fail}));
  EXPECT_THAT(summary, HasSubstr("wrong-logits  dense-f16/decode   error 1.4, limit 0.05"));
  EXPECT_THAT(summary, HasSubstr("gfxcheck check --engine 'my build' --only dense-f16/decode"));
}

TEST(TerminalSummary, PutsEachFindingUnderItsOwnCase) {
  Report report = report_with({Status::fail, Status::fail});
  report.cases[0].scenario = "small-batches";
  report.cases[0].findings.push_back({"wrong-logits", "error 0.31 in batch-33"});
  EXPECT_THAT(summary_of(report), testing::ContainsRegex("small-batches [^\n]*\n +error 0.31 in batch-33\n"));
}

TEST(TerminalSummary, ShowsOutsideTextAsText) {
  const std::string escape = "\x1b[2J";
  Report report = report_with({Status::fail});
  report.engine.label = report.devices[0].description = report.cases[0].model = escape;
  report.cases[0].findings = {{"gibberish", escape, escape, {escape}}};
  report.cases[0].texts = {{escape, escape, escape, 1, 1}};
  EXPECT_THAT(summary_of(report), testing::Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace gfxcheck
