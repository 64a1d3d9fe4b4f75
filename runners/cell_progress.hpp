#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "matrix/cells.hpp"
#include "support/stopwatch.hpp"
#include "validation/progress.hpp"

namespace gfxcheck {

// Lets lanes share a terminal: whole lines, each with its cell. It is never silent for long, since a first
// run can spend minutes on compiling shaders.
class CellProgress : public Progress {
public:
  CellProgress(const Cell& cell, Progress& inner, std::mutex& mutex)
      : cell_(cell),
        inner_(inner),
        mutex_(mutex),
        heartbeat_([this](const std::stop_token& stop) { beat(stop); }) {}

  void note(const std::string& sentence) override {
    const std::scoped_lock lock(mutex_);
    say(sentence);
  }
  void case_started(const CaseResult& blank, size_t number, size_t total) override {
    const std::scoped_lock lock(mutex_);
    const bool is_first = current_case_.empty();
    current_case_ = fmt::format("Case {} of {}: {}", number, total, blank.id());
    in_case_.restart();
    if (is_first || silence_.seconds() > seconds_of_silence) {
      say(current_case_ + ".");
    }
  }
  void case_ended(const CaseResult& result) override {
    if (result.status == Status::fail || result.status == Status::error) {
      note(fmt::format("{} {}", result.id(), summary_of(result)));
    }
  }

private:
  static constexpr double seconds_of_silence = 15;

  void say(const std::string& sentence) {
    inner_.note(fmt::format("{}: {}", cell_.names.id, sentence));
    silence_.restart();
  }

  void beat(const std::stop_token& stop) {
    std::condition_variable_any wake;
    std::unique_lock lock(mutex_);
    while (!wake.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
      if (!current_case_.empty() && silence_.seconds() > 2 * seconds_of_silence) {
        say(fmt::format("{}, for {} now. A first run compiles shaders, which can take minutes.",
                        current_case_, human_seconds(in_case_.seconds())));
      }
    }
  }

  const Cell& cell_;
  Progress& inner_;
  std::mutex& mutex_;
  std::string current_case_;
  Stopwatch in_case_;
  Stopwatch silence_;
  // Last, so that it ends first.
  std::jthread heartbeat_;
};

}  // namespace gfxcheck
