#include "validation/case_queue.hpp"

#include <algorithm>

#include "support/interrupt.hpp"
#include "support/stopwatch.hpp"
#include "validation/judges/company_judge.hpp"

namespace gfxcheck {

void CaseQueue::add(Job job) {
  const bool runs_alone = job.runs_alone = job.runs_alone || limits_.processes == 1;
  {
    const std::scoped_lock lock(mutex_);
    entries_.emplace_back().job = std::move(job);
  }
  wait_until([&] {
    return runs_alone ? entries_.empty()
                      : std::ranges::count(entries_, Entry::State::waiting, &Entry::state) == 0;
  });
}

void CaseQueue::add(CaseResult ended) {
  {
    const std::scoped_lock lock(mutex_);
    Entry& entry = entries_.emplace_back();
    entry.job.blanks = {ended};
    entry.results.push_back(std::move(ended));
    entry.state = Entry::State::ended;
  }
  wait_until([] { return true; });
}

void CaseQueue::finish() {
  wait_until([&] { return entries_.empty(); });
}

void CaseQueue::wait_until(const std::function<bool()>& is_over) {
  constexpr std::chrono::milliseconds longest_sleep(50);
  std::unique_lock lock(mutex_);
  while (true) {
    start_what_fits();
    if (hand_over_next(lock)) {
      continue;
    }
    if (is_over()) {
      return;
    }
    if (changed_.wait_for(lock, longest_sleep) == std::cv_status::timeout) {
      lock.unlock();
      listener_.still_waiting();
      lock.lock();
    }
  }
}

// In order, so that a large job, or one that must run alone, is never passed by others.
void CaseQueue::start_what_fits() {
  std::vector<Entry*> running;
  uint64_t memory = 0;
  for (Entry& entry : entries_) {
    if (entry.state == Entry::State::running) {
      running.push_back(&entry);
      memory += entry.job.memory;
    }
  }
  for (Entry& entry : entries_) {
    if (entry.state != Entry::State::waiting) {
      continue;
    }
    memory += entry.job.memory;
    const auto now = std::chrono::steady_clock::now();
    if (running.empty()) {
      no_company_until_ = expects_failure_ ? now + head_start_ : now;
    } else if (entry.job.runs_alone || running.front()->job.runs_alone || now < no_company_until_ ||
               running.size() >= limits_.processes || memory > limits_.memory) {
      return;
    }
    running.push_back(&entry);
    for (Entry* each : running) {
      each->had_company = running.size() > 1;
    }
    entry.state = Entry::State::running;
    entry.thread = std::jthread([this, &entry](const std::stop_token& stop) { run(entry, stop); });
  }
}

// Returns false if there was nothing to tell the listener.
bool CaseQueue::hand_over_next(std::unique_lock<std::mutex>& lock) {
  if (entries_.empty()) {
    return false;
  }
  Entry& entry = entries_.front();
  const size_t next = entry.handed_over;
  const bool has_ended = entry.state == Entry::State::ended;
  if (next == entry.announced && next < entry.job.blanks.size()) {
    ++entry.announced;
    lock.unlock();
    listener_.case_awaited(entry.job.blanks[next]);
    lock.lock();
  } else if (next < entry.results.size() && (has_ended || entry.job.runs_alone)) {
    // Until a job in company has ended, it may have to run again.
    CaseResult result = std::move(entry.results[entry.handed_over++]);
    lock.unlock();
    listener_.case_ended(std::move(result));
    lock.lock();
  } else if (has_ended && entry.failure) {
    std::rethrow_exception(entry.failure);
  } else if (has_ended) {
    entries_.pop_front();
  } else {
    return false;
  }
  return true;
}

void CaseQueue::run(Entry& entry, const std::stop_token& stop) {
  bool counts = true;
  std::exception_ptr failure;
  try {
    counts = run_cases(entry, stop);
  } catch (...) {
    failure = std::current_exception();
  }
  if (counts) {
    // They hold the model's golden, and the results may wait long for their turn.
    entry.job.start = nullptr;
    entry.job.follow_up = nullptr;
  }
  const std::scoped_lock lock(mutex_);
  entry.failure = failure;
  expects_failure_ = entry.has_failed;
  entry.state = counts ? Entry::State::ended : Entry::State::waiting;
  if (!counts) {
    entry.job.runs_alone = true;
    entry.first_try = std::exchange(entry.results, {});
  }
  changed_.notify_one();
}

bool CaseQueue::run_cases(Entry& entry, const std::stop_token& stop) {
  const Job& job = entry.job;
  const Job::Work work = job.start(!job.runs_alone);
  for (size_t index = 0; index < job.blanks.size() && !stop.stop_requested(); ++index) {
    throw_if_interrupted();
    CaseResult result = job.blanks[index];
    const Stopwatch stopwatch;
    work(index, result);
    std::unique_lock lock(mutex_);
    if (entry.had_company && may_be_due_to_company(result)) {
      entry.results.push_back(std::move(result));
      return false;
    }
    lock.unlock();
    if (job.follow_up && result.status != Status::pass) {
      job.follow_up(index, result);
    }
    if (index < entry.first_try.size()) {
      result = judge_both_tries(std::move(entry.first_try[index]), std::move(result));
    }
    result.seconds = stopwatch.seconds();
    lock.lock();
    entry.has_failed |= result.status == Status::fail;
    entry.results.push_back(std::move(result));
    changed_.notify_one();
  }
  return true;
}

}  // namespace gfxcheck
