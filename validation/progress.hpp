#pragma once

#include "report/report.hpp"

namespace gfxcheck {

// Told what is going on, while it goes on.
class Progress {
public:
  virtual ~Progress() = default;
  virtual void note(const std::string& sentence) = 0;
  // Work that may take long starts, such as "Making the golden for qwen3". The next case or wait ends it.
  virtual void wait_started(const std::string& /*what*/) {}
  virtual void case_started(const CaseResult& blank, size_t number, size_t total) = 0;
  virtual void case_ended(const CaseResult& result) = 0;
};

}  // namespace gfxcheck
