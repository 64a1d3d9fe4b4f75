#pragma once

// What a gate needs of a cell's runs, beyond what policy.hpp needs of each. `matrix run`, `gate` and the
// dashboard all ask this. docs/matrix.md gives the same rules to users.

#include <set>
#include <span>

#include "report/assessment.hpp"

namespace gfxcheck {

struct CellRequirement {
  // The cell as it is now: its build's bytes, its settings and its known failures.
  CellRecord cell;
  bool is_audit = false;
  // The gfx target. Empty for the software target.
  std::string gfx;
  bool accepts_emulator = false;
  // The suite that is required, and the suites that have all its cases.
  std::string suite;
  std::set<std::string> sufficient_suites;
  // 0 for no limit.
  double max_age_days = 0;
  bool needs_strong_evidence = false;
  // What is weak in the way that `cell` was found. It holds for every run.
  Words weak_evidence;

  Words weak_evidence_of(const RunSummary& run) const;
};

struct CellJudgement : Assessment {
  // The run that decided. Null if no run is of this cell as it is now.
  const RunSummary* run = nullptr;
};

// `runs` are those with the cell's id, in any order.
CellJudgement judge_runs(const CellRequirement& required, std::span<const RunSummary* const> runs);

// A clock that is wrong by more than a day makes a report that would stay the newest for ever.
bool is_from_the_future(const std::string& started);

}  // namespace gfxcheck
