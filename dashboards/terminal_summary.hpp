#pragma once

#include "host/installed_engines.hpp"
#include "report/report.hpp"

namespace gfxcheck {

struct NextSteps {
  // The command that made the report, without --only and --out, and the part of it from "--" on.
  std::vector<std::string> command;
  std::vector<std::string> engine_flags;
  fs::path folder;
  // To suggest, after a check of the built-in engine.
  std::vector<InstalledEngine> installed;
  // The report holds all that locate needs, so the command can name only the report.
  bool locates_by_report = false;
  bool shows_margins = false;
};

// The answer, then the evidence, then what to do.
std::string terminal_summary(const Report& report, const NextSteps& next);

}  // namespace gfxcheck
