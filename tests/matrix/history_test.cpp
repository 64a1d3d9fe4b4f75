#include "matrix/history.hpp"

#include <gmock/gmock.h>

#include "support/random.hpp"

namespace gfxcheck {
namespace {

CellHistory history_in(const std::vector<RunSummary>& runs) {
  std::vector<const RunSummary*> pointers;
  std::ranges::transform(runs, std::back_inserter(pointers), [](const RunSummary& run) { return &run; });
  return history_of(pointers);
}

// Each night is a build's digit, then + for a pass, or a letter for a class of fault.
std::string change_after(const std::vector<std::string>& nights, const std::string& id = "a/prompt") {
  std::vector<RunSummary> runs;
  for (const std::string& night : nights) {
    const JudgedCase only = night[1] == '+' ? JudgedCase{"a/prompt", Status::pass}
                                            : JudgedCase{id, Status::fail, {night.substr(1)}};
    runs.push_back(
        {.started = night, .judgement = {.cases = {only}}, .facts = {{"build", night.substr(0, 1)}}});
  }
  const CellHistory history = history_in(runs);
  if (history.cases.empty()) {
    return "";
  }
  return std::string(name_of(history.cases.front().kind)) + " " +
         (history.last_pass ? history.last_pass->started : history.cases.front().since);
}

TEST(History, TellsNewFromOldFixedAndFlaky) {
  EXPECT_EQ(change_after({"1+", "2+", "3x"}), "new 2+");
  EXPECT_EQ(change_after({"1+", "2x", "3x"}), "old 1+");
  EXPECT_EQ(change_after({"2x", "3x"}), "old 2x");
  EXPECT_EQ(change_after({"1+", "2x", "3y"}), "new 1+");
  EXPECT_EQ(change_after({"1x"}), "new 1x");
  EXPECT_EQ(change_after({"1x", "2+"}), "fixed 1x");
  EXPECT_EQ(change_after({"1x", "2+", "3+"}), "");
  EXPECT_EQ(change_after({"1+", "1x"}), "flaky 1x");
  EXPECT_EQ(change_after({"1x", "1+"}), "flaky 1x");
  EXPECT_EQ(change_after({"1+", "2x"}, std::string(start_case)), "new 1+");
  EXPECT_EQ(change_after({"1x", "1+"}, std::string(start_case)), "flaky 1x");
}

TEST(History, FindsASlowdownAndNotNoise) {
  Random random(5);
  const auto alarms_at = [&](double share) {
    int alarms = 0;
    for (int trial = 0; trial < 200; ++trial) {
      std::vector<RunSummary> runs(11);
      for (auto& run : runs) {
        run.rates["decode"] = 100 * (1 + 0.03 * random.bell()) * (&run == &runs.back() ? share : 1);
      }
      alarms += history_in(runs).slowdowns.empty() ? 0 : 1;
    }
    return alarms;
  };
  EXPECT_LE(alarms_at(1), 10);
  EXPECT_GE(alarms_at(0.85), 190);
}

}  // namespace
}  // namespace gfxcheck
