#include "dashboards/terminal_progress.hpp"

#include "support/system.hpp"
#include "support/text.hpp"

namespace gfxcheck {

TerminalProgress::TerminalProgress()
    : rewrites_(standard_error_is_terminal() && environment_variable("TERM") != "dumb") {}

TerminalProgress::~TerminalProgress() {
  finish();
}

void TerminalProgress::finish() const {
  if (rewrites_) {
    std::fputs("\r\x1b[K", stderr);
  }
}

void TerminalProgress::note(const std::string& sentence) {
  finish();
  fmt::print(stderr, "{}\n", printable(sentence));
}

void TerminalProgress::case_started(const CaseResult& blank, size_t number, size_t total) {
  counter_ = fmt::format("[{}/{}] ", number, total);
  if (rewrites_) {
    finish();
    fmt::print(stderr, "{}{:.50} on {}", counter_, printable(blank.id()), blank.device);
  }
}

void TerminalProgress::case_ended(const CaseResult& result) {
  if (rewrites_ && (result.status == Status::pass || result.status == Status::skip)) {
    return;
  }
  const std::string why = result.status == Status::skip
                              ? result.reason
                              : join(classes_of(result.findings, Severity::fault), ", ");
  note(fmt::format("{}{:<5} {} {}{}{:.1f} s", counter_, name_of(result.status), result.id(), result.device,
                   why.empty() ? "  " : fmt::format(" ({})  ", why), result.seconds));
}

}  // namespace gfxcheck
