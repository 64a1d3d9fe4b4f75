#include "report/policy.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "fixtures.hpp"
#include "made_up_reports.hpp"
#include "report/report_json.hpp"
#include "support/calendar.hpp"
#include "support/json_input.hpp"

namespace gfxcheck {
namespace {

// Each takes one thing that a pass needs from the report, or from its case number `index`.
using Removal = void (*)(Report& report, size_t index);
constexpr std::array<Removal, 10> removals{
    [](Report& it, size_t index) { it.cases[index].evidence.reset(); },
    [](Report& it, size_t index) { it.cases[index].evidence->share = 0; },
    [](Report& it, size_t index) { it.cases[index].evidence->share.reset(); },
    [](Report& it, size_t index) { it.cases[index].phases.clear(); },
    [](Report& it, size_t index) { it.cases[index].phases[0].rows = 0; },
    [](Report& it, size_t index) { it.cases[index].phases[0].error_limit = 1.2F; },
    [](Report& it, size_t index) { it.cases.erase(it.cases.begin() + static_cast<ptrdiff_t>(index)); },
    [](Report& it, size_t index) {
      it.cases[index].status = Status::skip;
      it.cases[index].reason = skip_reason::not_applicable;
    },
    [](Report& it, size_t /*index*/) { it.plan.reset(); },
    [](Report& it, size_t /*index*/) { it.complete = false; }};

class PolicyProperty : public OneCell {
protected:
  // From the oldest to the newest, all at least an hour old.
  std::vector<Report> passing_set() {
    std::vector<Report> reports;
    for (uint64_t hours = 1 + random.below(3); hours > 0; --hours) {
      Report& made = reports.emplace_back(report({}, static_cast<double>(hours) / 24));
      made.devices[0].driver_version = std::to_string(random.below(2));
      for (uint64_t more = random.below(5); more > 0; --more) {
        add_planned(made, passing_case(fmt::format("scenario-{}", more)));
        made.cases.back().evidence->share = random.between(0.01F, 1);
      }
    }
    return reports;
  }

  Report later_failure() {
    Report failed = report({failing_case("a", "decode", {"wrong-logits"})});
    failed.devices[0].driver_version = std::to_string(random.below(3));
    failed.complete = random.below(2) == 0;
    failed.suite = random.below(2) == 0 ? "quick" : "standard";
    failed.only = random.below(3) == 0 ? Words{"a/*"} : Words();
    random.shuffle(failed.cases);
    return failed;
  }

  // A file that can't be read blocks a gate.
  bool lets_through(const Words& texts) const {
    CellStatus result = CellStatus::missing;
    return refusal_of([&] { result = status_of_texts(texts); }).empty() &&
           verdict_of(result) == Verdict::pass;
  }

  Random random{15};
};

TEST_F(PolicyProperty, TakingEvidenceFromTheLatestRunEndsThePass) {
  for (int round = 0; round < 300; ++round) {
    std::vector<Report> reports = passing_set();
    ASSERT_EQ(status(reports), CellStatus::pass);
    const size_t which = random.below(removals.size());
    removals.at(which)(reports.back(), random.below(reports.back().cases.size()));
    EXPECT_EQ(judge(reports.back()).verdict, Verdict::untested) << which;
    random.shuffle(reports);
    EXPECT_EQ(verdict_of(status(reports)), Verdict::untested) << which;
  }
}

TEST_F(PolicyProperty, ALaterFailureEndsThePassWhateverItLacks) {
  for (int round = 0; round < 300; ++round) {
    std::vector<Report> reports = passing_set();
    Report failed = later_failure();
    removals.at(random.below(removals.size()))(failed, random.below(failed.cases.size()));
    reports.push_back(failed);
    random.shuffle(reports);
    EXPECT_NE(verdict_of(status(reports)), Verdict::pass) << to_json(failed);
  }
}

TEST_F(PolicyProperty, AFailingReportThatLosesAnyOneFieldStillBlocks) {
  const std::string passed = to_json(report({}, 1));
  const auto failed = nlohmann::json::parse(to_json(later_failure()));
  const nlohmann::json leaves = failed.flatten();
  std::set<std::string> paths;
  for (const auto& leaf : leaves.items()) {
    for (nlohmann::json::json_pointer path(leaf.key()); !path.empty(); path.pop_back()) {
      paths.insert(path.to_string());
    }
  }
  ASSERT_GT(paths.size(), 100);
  for (const std::string& path : paths) {
    // Without these, it is a whole report of another cell, or of none. Only its folder tells otherwise.
    if (path != "/cell" && !path.starts_with("/cell/setup/")) {
      const auto removal = nlohmann::json::array({{{"op", "remove"}, {"path", path}}});
      EXPECT_FALSE(lets_through({passed, failed.patch(removal).dump()})) << path;
    }
  }
}

TEST_F(PolicyProperty, AFailingReportThatIsCutOrZeroedStillBlocks) {
  const std::string passed = to_json(report({}, 1));
  for (int round = 0; round < 300; ++round) {
    std::string text = to_json(later_failure());
    const size_t start = random.below(text.rfind('}'));
    if (round % 2 == 0) {
      text.resize(start);
    } else {
      const size_t size = 1 + random.below(text.size() - start);
      text.replace(start, size, size, '\0');
    }
    EXPECT_FALSE(lets_through({passed, text})) << text;
  }
}

TEST_F(PolicyProperty, ChangedBytesAreRefusedOrRead) {
  const std::string text = to_json(report({failing_case("a", "decode", {"crash"})}));
  const auto read = [](const std::string& json) { return read_report(parse_json(json, "r"), "report.json"); };
  EXPECT_EQ(judge(*read(text)).cases.at(1).message, "crash: it went wrong.");
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    refused += refusal_of([&] { read(mutated(text, text.size(), random)); }).empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 500);
}

}  // namespace
}  // namespace gfxcheck
