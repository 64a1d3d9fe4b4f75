#pragma once

#include "validation/progress.hpp"

namespace gfxcheck {

// Writes to standard error. On a terminal, the cases that pass share one line that is rewritten.
class TerminalProgress : public Progress {
public:
  TerminalProgress();
  ~TerminalProgress() override;
  TerminalProgress(const TerminalProgress&) = delete;
  TerminalProgress& operator=(const TerminalProgress&) = delete;

  void note(const std::string& sentence) override;
  void case_started(const CaseResult& blank, size_t number, size_t total) override;
  void case_ended(const CaseResult& result) override;
  // Clears the rewritten line, so that other output can follow.
  void finish() const;

private:
  bool rewrites_;
  std::string counter_;
};

}  // namespace gfxcheck
