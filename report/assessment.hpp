#pragma once

// One run of a matrix's cell, held against the cell's known failures.

#include "report/run_summary.hpp"

namespace gfxcheck {

enum class CellStatus {
  pass,
  audited,
  known_failure,
  fail,
  unexpected_pass,
  // The cell both passed and failed, with the same build, driver and ROCm.
  flaky,
  // The run ended, but it lacks cases or evidence that a pass needs.
  unchecked,
  // gfxcheck itself had trouble, or the run did not end.
  error,
  // The cell has reports, but none that can stand for it as it is now.
  stale,
  missing,
  // The cell is for another machine.
  not_run,
};

std::string_view name_of(CellStatus status);
// Whether the status lets a release through, stops it with a fault, or stops it for want of evidence.
Verdict verdict_of(CellStatus status);

struct Assessment {
  CellStatus status = CellStatus::missing;
  // Why the cell has that status, as sentences.
  Words reasons;
  // The faults that were not expected.
  Words faults;
  // What `status` would be if an unexpected pass did not count.
  CellStatus of_cases = CellStatus::missing;
};

// `today` is a date, or a time that starts with one.
Assessment assess(const RunSummary& run, const std::vector<Expectation>& expectations,
                  const std::string& today);

}  // namespace gfxcheck
