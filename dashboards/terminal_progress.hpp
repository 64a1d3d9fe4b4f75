#pragma once

#include <mutex>
#include <thread>

#include "support/stopwatch.hpp"
#include "validation/progress.hpp"

namespace gfxcheck {

// Writes to standard error. On a terminal, the cases that pass share one line that is rewritten.
// During a long wait it tells what that is for, and the time so far.
class TerminalProgress : public Progress {
public:
  TerminalProgress();
  ~TerminalProgress() override;
  TerminalProgress(const TerminalProgress&) = delete;
  TerminalProgress& operator=(const TerminalProgress&) = delete;

  void note(const std::string& sentence) override;
  void wait_started(const std::string& what) override;
  void case_started(const CaseResult& blank, size_t number, size_t total) override;
  void case_ended(const CaseResult& result) override;
  // Clears the rewritten line, so that other output can follow.
  void finish();

private:
  void start_wait(std::string what, std::string likely_cause);
  void clear_line() const;
  void tell_of_waits(const std::stop_token& stop);

  bool rewrites_;
  std::mutex mutex_;
  std::string counter_;
  // Empty between waits.
  std::string awaited_;
  std::string likely_cause_;
  Stopwatch in_wait_;
  double next_telling_ = 0;
  // Last, so that it ends first.
  std::jthread teller_;
};

}  // namespace gfxcheck
