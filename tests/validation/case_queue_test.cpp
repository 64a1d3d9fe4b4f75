#include "validation/case_queue.hpp"

#include <atomic>
#include <latch>

#include <gmock/gmock.h>

#include "support/error.hpp"
#include "validation/judges/company_judge.hpp"

namespace gfxcheck {
namespace {

using testing::ElementsAre;

class Queue : public testing::Test, public CaseQueue::Listener {
protected:
  void case_awaited(const CaseResult& blank) override { awaited.push_back(blank.id()); }
  void case_ended(CaseResult result) override { ended.push_back(std::move(result)); }
  void still_waiting() override {}

  // `work` gets a case that passes so far, and whether its process may have company.
  Job job(const std::string& model, const Words& scenarios,
          const std::function<void(CaseResult&, bool)>& work) {
    Job made;
    for (const std::string& scenario : scenarios) {
      made.blanks.push_back({model, scenario});
    }
    made.start = [this, work](bool shares_cores) -> Job::Work {
      const int now = ++running;
      const std::shared_ptr<void> process(nullptr, [this](void*) { --running; });
      for (int most = most_at_once; most < now && !most_at_once.compare_exchange_weak(most, now);) {
      }
      return [work, shares_cores, process](size_t, CaseResult& result) {
        result.status = Status::pass;
        work(result, shares_cores);
      };
    };
    return made;
  }

  // The case `second` of the model `shaky` shows the fault beside another job, and alone only if told to.
  CaseResult run_with_fault(const std::string& fault, bool also_alone) {
    CaseQueue queue({.processes = 4}, *this);
    std::latch neighbour_started(1);
    queue.add(job("shaky", {"first", "second", "third"}, [&](CaseResult& result, bool in_company) {
      neighbour_started.wait();
      ran.push_back(result.scenario + (in_company ? "" : fmt::format(" among {}", running.load())));
      if (result.scenario == "second" && (in_company || also_alone)) {
        result.status = Status::fail;
        result.findings = {{fault}};
      }
    }));
    queue.add(job("neighbour", {"only"}, [&](CaseResult&, bool) { neighbour_started.count_down(); }));
    queue.finish();
    EXPECT_THAT(awaited, ElementsAre("shaky/first", "shaky/second", "shaky/third", "neighbour/only"));
    EXPECT_THAT(ran, ElementsAre("first", "second", "first among 1", "second among 1", "third among 1"));
    return ended.at(1);
  }

  Words awaited;
  Words ran;
  std::vector<CaseResult> ended;
  std::atomic<int> running = 0;
  std::atomic<int> most_at_once = 0;
};

TEST_F(Queue, KeepsTheOrderWhenALaterJobEndsFirst) {
  CaseQueue queue({.processes = 2}, *this);
  std::latch last_ran(1);
  queue.add(job("slow", {"a"}, [&](CaseResult&, bool) { last_ran.wait(); }));
  queue.add(job("quick", {"a"}, [](CaseResult&, bool) {}));
  queue.add(CaseResult{"skipped", "a"});
  queue.add(job("last", {"a"}, [&](CaseResult&, bool) { last_ran.count_down(); }));
  queue.finish();
  EXPECT_THAT(awaited, ElementsAre("slow/a", "quick/a", "skipped/a", "last/a"));
  ASSERT_EQ(ended.size(), 4U);
  EXPECT_EQ(ended.front().model, "slow");
  EXPECT_EQ(most_at_once, 2);
}

TEST_F(Queue, GivesNoCompanyToATimedJobOrToOneThatFillsTheMemory) {
  CaseQueue queue({.processes = 8, .memory = 100}, *this);
  for (const auto& [memory, is_timed] :
       {std::pair(60, false), {60, false}, {500, false}, {1, true}, {1, false}}) {
    Job added = job("model", {"a"},
                    [](CaseResult&, bool) { std::this_thread::sleep_for(std::chrono::milliseconds(20)); });
    added.memory = memory;
    added.runs_alone = is_timed;
    queue.add(added);
  }
  queue.finish();
  EXPECT_EQ(ended.size(), 5U);
  EXPECT_EQ(most_at_once, 1);
}

TEST_F(Queue, WithAHeadStartFailingJobsRunOnceAndCompanyReturnsAfterAPass) {
  CaseQueue queue({.processes = 4}, *this, std::chrono::hours(1));
  for (const std::string model : {"wrong", "also-wrong", "right"}) {
    queue.add(job(model, {"a"}, [&](CaseResult& result, bool) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      ran.push_back(fmt::format("{} among {}", result.model, running.load()));
      result.status = result.model == "right" ? Status::pass : Status::fail;
    }));
  }
  std::latch both_started(2);
  for (const std::string model : {"one", "other"}) {
    queue.add(job(model, {"a"}, [&](CaseResult&, bool) { both_started.arrive_and_wait(); }));
  }
  queue.finish();
  EXPECT_THAT(ran, ElementsAre("wrong among 1", "also-wrong among 1", "right among 1"));
  EXPECT_EQ(most_at_once, 2);
}

TEST_F(Queue, ASlowJobGetsCompanyWhenItsHeadStartIsOver) {
  CaseQueue queue({.processes = 2}, *this, std::chrono::milliseconds(10));
  std::latch both_started(2);
  for (const std::string model : {"slow", "other"}) {
    queue.add(job(model, {"a"}, [&](CaseResult&, bool) { both_started.arrive_and_wait(); }));
  }
  queue.finish();
  EXPECT_EQ(most_at_once, 2);
}

TEST_F(Queue, AFailureThatRepeatsAloneCountsAsItIs) {
  const CaseResult result = run_with_fault(finding_class::wrong_logits, true);
  EXPECT_THAT(classes_of(result.findings, Severity::fault), ElementsAre("wrong-logits"));
}

TEST_F(Queue, WrongLogitsInCompanyAloneAreNoPass) {
  const CaseResult result = run_with_fault(finding_class::wrong_logits, false);
  EXPECT_EQ(result.status, Status::fail);
  EXPECT_THAT(classes_of(result.findings, Severity::fault), ElementsAre("wrong-logits", "fails-in-company"));
}

TEST_F(Queue, RunningOutOfMemoryInCompanyIsOurOwnDoing) {
  const CaseResult result = run_with_fault(finding_class::out_of_memory, false);
  EXPECT_EQ(result.status, Status::pass);
  EXPECT_THAT(classes_of(result.findings, Severity::warning), ElementsAre("fails-in-company"));
}

TEST(Company, RunningOutOfMemoryDoesNotExcuseWrongLogitsBeforeIt) {
  const CaseResult in_company{.status = Status::fail,
                              .findings = {{finding_class::wrong_logits}, {finding_class::out_of_memory}}};
  EXPECT_EQ(judge_both_tries(in_company, {.status = Status::pass}).status, Status::fail);
}

TEST_F(Queue, HandsOverWhatEndedBeforeAJobThrew) {
  CaseQueue queue({.processes = 2}, *this);
  const auto run = [&] {
    queue.add(job("model", {"a", "b"}, [](CaseResult& result, bool) {
      if (result.scenario == "b") {
        throw trouble("no disk");
      }
    }));
    queue.finish();
  };
  EXPECT_THROW(run(), Error);
  EXPECT_EQ(ended.size(), 1U);
}

TEST(JobLimits, FollowTheCoresAndHalfOfTheFreeMemory) {
  constexpr uint64_t gibibyte = uint64_t{1} << 30U;
  const Device card{"Vulkan0", "Radeon", false, "", 24 * gibibyte};
  EXPECT_EQ(job_limits({card}, 0, 16, 64 * gibibyte).processes, 16U);
  EXPECT_EQ(job_limits({card}, 0, 16, 64 * gibibyte).memory, 12 * gibibyte);
  EXPECT_EQ(job_limits({card}, 3, 16, 64 * gibibyte).processes, 3U);
  EXPECT_EQ(job_limits({card}, 16, 16, 4 * gibibyte).processes, 2U);
  // An integrated GPU may claim more than the machine has free.
  EXPECT_EQ(job_limits({{"Vulkan0", "Radeon 780M", true, "", 16 * gibibyte}}, 8, 16, 4 * gibibyte).memory,
            gibibyte);
  EXPECT_EQ(job_limits({card, {"ROCm0", "Radeon"}}, 0, 16, 64 * gibibyte).processes, 1U);
  EXPECT_EQ(job_limits({{"CPU"}}, 0, 16, 64 * gibibyte).processes, 1U);
}

}  // namespace
}  // namespace gfxcheck
