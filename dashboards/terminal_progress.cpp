#include "dashboards/terminal_progress.hpp"

#include <condition_variable>

#include "support/system.hpp"
#include "support/text.hpp"

namespace gfxcheck {

TerminalProgress::TerminalProgress()
    : rewrites_(standard_error_is_terminal() && environment_variable("TERM") != "dumb"),
      teller_([this](const std::stop_token& stop) { tell_of_waits(stop); }) {}

TerminalProgress::~TerminalProgress() {
  finish();
}

void TerminalProgress::clear_line() const {
  if (rewrites_) {
    std::fputs("\r\x1b[K", stderr);
  }
}

void TerminalProgress::finish() {
  const std::scoped_lock lock(mutex_);
  awaited_.clear();
  clear_line();
}

void TerminalProgress::note(const std::string& sentence) {
  const std::scoped_lock lock(mutex_);
  clear_line();
  fmt::print(stderr, "{}\n", printable(sentence));
}

void TerminalProgress::start_wait(std::string what, std::string likely_cause) {
  const std::scoped_lock lock(mutex_);
  awaited_ = std::move(what);
  likely_cause_ = std::move(likely_cause);
  in_wait_.restart();
  next_telling_ = rewrites_ ? 2 : 10;
  if (rewrites_) {
    clear_line();
    fmt::print(stderr, "{:.79}", awaited_);
  }
}

void TerminalProgress::wait_started(const std::string& what) {
  start_wait(printable(what), "");
}

void TerminalProgress::case_started(const CaseResult& blank, size_t number, size_t total) {
  counter_ = fmt::format("[{}/{}] ", number, total);
  const bool may_compile = blank.device != cpu_device && blank.scenario != speed_scenario;
  start_wait(fmt::format("{}{:.50} on {}", counter_, printable(blank.id()), blank.device),
             may_compile ? " A first run compiles shaders." : "");
}

void TerminalProgress::case_ended(const CaseResult& result) {
  finish();
  if (rewrites_ && (result.status == Status::pass || result.status == Status::skip)) {
    return;
  }
  const std::string why = result.status == Status::skip
                              ? result.reason
                              : join(classes_of(result.findings, Severity::fault), ", ");
  note(fmt::format("{}{:<5} {} {}{}{:.1f} s", counter_, name_of(result.status), result.id(), result.device,
                   why.empty() ? "  " : fmt::format(" ({})  ", why), result.seconds));
}

void TerminalProgress::tell_of_waits(const std::stop_token& stop) {
  std::condition_variable_any wake;
  std::unique_lock lock(mutex_);
  while (!wake.wait_for(lock, stop, std::chrono::milliseconds(250), [&] { return stop.stop_requested(); })) {
    if (awaited_.empty() || in_wait_.seconds() < next_telling_) {
      continue;
    }
    next_telling_ += rewrites_ ? 1 : 30;
    const std::string time = human_seconds(in_wait_.seconds());
    clear_line();
    // A line that wraps can't be rewritten. And fputs, unlike fmt, does not throw on this thread.
    const std::string line =
        rewrites_ ? fmt::format("{:.79}", fmt::format("{:.66}: {}.{}", awaited_, time, likely_cause_))
                  : fmt::format("{}: {} so far.{}\n", awaited_, time, likely_cause_);
    std::fputs(line.c_str(), stderr);
  }
}

}  // namespace gfxcheck
