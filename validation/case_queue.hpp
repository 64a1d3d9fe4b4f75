#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "report/case_result.hpp"
#include "validation/job_limits.hpp"

namespace gfxcheck {

// Cases that share one engine process. They run in order, on a thread of their own.
struct Job {
  // Fills in the blank case with that index.
  using Work = std::function<void(size_t index, CaseResult& result)>;

  std::vector<CaseResult> blanks;
  // Called each time the cases are run from the first. The process ends with what it returns.
  std::function<Work(bool shares_cores)> start;
  // Optional. For a result that counts, and that did not pass.
  Work follow_up;
  uint64_t memory = 0;
  bool runs_alone = false;
};

// Runs jobs side by side, and hands over their results in the order in which the jobs were added.
// If a case goes wrong in company, its whole job runs again alone, because the fault may need the cases
// before it. One thread uses this object, and the listener is called on that thread.
class CaseQueue {
public:
  class Listener {
  public:
    virtual ~Listener() = default;
    virtual void case_awaited(const CaseResult& blank) = 0;
    virtual void case_ended(CaseResult result) = 0;
    // Called many times a second during a wait.
    virtual void still_waiting() = 0;
  };

  // The first job, and one that follows a failure, has no company for `head_start`. If it fails in that
  // time, it need not run again.
  CaseQueue(JobLimits limits, Listener& listener, std::chrono::milliseconds head_start = {})
      : limits_(limits), listener_(listener), head_start_(head_start) {}

  // Returns once the job has started, or if it runs alone, once it has ended. Rethrows what a job threw.
  void add(Job job);
  // For a case that needs no running.
  void add(CaseResult ended);
  // Returns once every result has been handed over.
  void finish();

private:
  struct Entry {
    enum class State { waiting, running, ended };

    Job job;
    State state = State::waiting;
    bool had_company = false;
    bool has_failed = false;
    // From the run in company, up to the case that went wrong there.
    std::vector<CaseResult> first_try;
    std::vector<CaseResult> results;
    size_t announced = 0;
    size_t handed_over = 0;
    std::exception_ptr failure;
    // Last, so that it ends first.
    std::jthread thread;
  };

  void wait_until(const std::function<bool()>& is_over);
  void start_what_fits();
  bool hand_over_next(std::unique_lock<std::mutex>& lock);
  void run(Entry& entry, const std::stop_token& stop);
  // False if a case went wrong in company.
  bool run_cases(Entry& entry, const std::stop_token& stop);

  JobLimits limits_;
  Listener& listener_;
  std::chrono::milliseconds head_start_;
  bool expects_failure_ = true;
  std::chrono::steady_clock::time_point no_company_until_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Entry> entries_;
};

}  // namespace gfxcheck
