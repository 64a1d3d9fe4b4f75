#pragma once

#include <set>
#include <span>

#include "report/run_summary.hpp"

// What a cell's latest run shows that its earlier ones did not.
namespace gfxcheck {

struct CaseChange {
  enum class Kind { new_failure, old_failure, flaky, fixed };

  Kind kind = Kind::new_failure;
  // The case as it last failed.
  JudgedCase failure;
  // When its present stretch of failures began, and that run's report.
  std::string since;
  std::string first_report;
  bool fails_now = false;
  // The case's result differs from the one in the run before.
  bool has_just_changed = false;
};

std::string_view name_of(CaseChange::Kind kind);

struct Slowdown {
  std::string rate;
  double usual = 0;
  double now = 0;
};

struct CellHistory {
  RunSummary latest;
  size_t runs = 0;
  // New failures come first.
  std::vector<CaseChange> cases;
  std::vector<Slowdown> slowdowns;
  // Where the first new or old failure last passed, and what changed between then and its first failure.
  std::optional<RunSummary> last_pass;
  std::vector<Difference> changed;
  // The earlier reports that say when a case in `cases` began to fail, and when it last passed.
  std::set<std::string> landmarks;

  bool has(CaseChange::Kind kind) const;
};

// Whether it is a whole run of our own, in which some case passed or failed.
bool belongs_in_history(const RunSummary& run);

// These take one cell's runs, from the oldest to the newest, and at least one.
CellHistory history_of(std::span<const RunSummary* const> runs);
// Beyond what the spread of up to ten earlier runs on the same device explains. It takes three.
std::vector<Slowdown> slowdowns_in(std::span<const RunSummary* const> runs);

}  // namespace gfxcheck
