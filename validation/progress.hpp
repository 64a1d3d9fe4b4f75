#pragma once

#include "report/report.hpp"

namespace gfxcheck {

// Told what is going on, while it goes on.
class Progress {
public:
  virtual ~Progress() = default;
  virtual void note(const std::string& sentence) = 0;
  virtual void case_started(const CaseResult& blank, size_t number, size_t total) = 0;
  virtual void case_ended(const CaseResult& result) = 0;
};

}  // namespace gfxcheck
