#include "report/cell_policy.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "support/calendar.hpp"

namespace gfxcheck {
namespace {

// These three return the end of a sentence that starts "The report".
using Shortfall = std::optional<std::string>;

// Why the run is about something else, so that even its failure says nothing about this cell.
Shortfall why_unrelated(const CellRequirement& required, const RunSummary& run) {
  if (run.community) {
    return "is a community report";
  }
  if (run.cell->build_sha256 != required.cell.build_sha256) {
    return fmt::format("is of other build bytes: {:.12}, not {:.12}", run.cell->build_sha256,
                       required.cell.build_sha256);
  }
  if (run.cell->setup != required.cell.setup) {
    return "was made with another " + differences(run.cell->setup, required.cell.setup).front().name;
  }
  // A run that ended before it had a device may have been of any kind.
  if (run.verdict() == Verdict::untested && run.targets.empty()) {
    return std::nullopt;
  }
  if (run.is_audit != required.is_audit) {
    return run.is_audit ? "is only an audit" : "is no audit";
  }
  if (run.device_kind == DeviceKind::software && !required.gfx.empty()) {
    return "is from a software driver";
  }
  if (std::ranges::any_of(run.targets,
                          [&](const std::string& gfx) { return !gfx.empty() && gfx != required.gfx; })) {
    return "is not shown to be from " + required.cell.names.target;
  }
  return std::nullopt;
}

// Why the run's pass can't be trusted. As the latest run, it blocks.
Shortfall why_untrusted(const CellRequirement& required, const RunSummary& run) {
  if (!run.inherited_variables.empty()) {
    return fmt::format("was made with {} set in the runner's shell, and not by the matrix file",
                       join(run.inherited_variables, ", "));
  }
  // A known failure to start has no device.
  if (run.targets.empty() ? run.verdict() == Verdict::pass
                          : std::ranges::count(run.targets, required.gfx) == 0) {
    return "is not shown to be from " + required.cell.names.target;
  }
  if (run.is_audit || run.targets.empty() || required.gfx.empty()) {
    return std::nullopt;
  }
  if (run.device_kind == DeviceKind::emulated && !required.accepts_emulator) {
    return "is from an emulator, and the target does not have \"emulated\": true";
  }
  if (run.device_kind == DeviceKind::unknown || std::ranges::count(run.targets, "") != 0) {
    return "is not shown to be from a real GPU";
  }
  return std::nullopt;
}

// Why the run's pass is not enough. An earlier run may still be.
Shortfall why_insufficient(const CellRequirement& required, const RunSummary& run) {
  if (is_from_the_future(run.started)) {
    return fmt::format("is dated {}, which is in the future", run.started);
  }
  if (run.partial) {
    return "was made with --only";
  }
  if (!run.is_audit && !required.sufficient_suites.contains(run.suite)) {
    return fmt::format("is of the suite {}, where {} is required", run.suite, required.suite);
  }
  if (required.max_age_days > 0 && run.started < timestamp(required.max_age_days)) {
    return fmt::format("is more than {} days old", required.max_age_days);
  }
  return std::nullopt;
}

CellJudgement stale_because(const RunSummary& run, const std::string& shortfall) {
  return {{CellStatus::stale, {fmt::format("The newest report, {}, {}.", run.path, shortfall)}}};
}

// A new driver or ROCm may have mended a fault. Running again does not.
bool failure_still_counts(const CellJudgement& failed, const RunSummary& later) {
  const RunSummary& run = *failed.run;
  if (!run.inherited_variables.empty()) {
    return false;
  }
  if (run.targets.empty() && !run.is_audit) {
    return run.installed_drivers == later.installed_drivers &&
           std::ranges::count(failed.faults, finding_class::missing_library) == 0;
  }
  return run.fact("driver") == later.fact("driver") && run.fact("rocm") == later.fact("rocm");
}

// How the cell stands if this is its latest run. Nothing if the run passed, but is too little to decide.
std::optional<CellJudgement> judge_latest(const CellRequirement& required, CellJudgement latest) {
  const RunSummary& run = *latest.run;
  const bool has_verdict = verdict_of(latest.status) != Verdict::untested;
  // A failure counts even in a run that could not have passed, unless an inherited variable may have caused
  // it.
  if (!has_verdict || (latest.status == CellStatus::fail && run.inherited_variables.empty())) {
    return latest;
  }
  if (const Shortfall shortfall = why_untrusted(required, run)) {
    return stale_because(run, *shortfall);
  }
  if (why_insufficient(required, run)) {
    return std::nullopt;
  }
  const Words weak_evidence = required.weak_evidence_of(run);
  if (required.needs_strong_evidence && !weak_evidence.empty() &&
      verdict_of(latest.status) == Verdict::pass) {
    latest.status = CellStatus::unchecked;
    latest.reasons.push_back("The matrix file asks for strict evidence. " + join(weak_evidence, " "));
  }
  return latest;
}

// Runs that started in the same second have no known order, so the worst counts as the latest.
void sort_newest_first(std::vector<CellJudgement>& runs) {
  const auto badness = [](const CellJudgement& each) {
    return each.status == CellStatus::fail ? 2 : static_cast<int>(verdict_of(each.status) != Verdict::pass);
  };
  std::ranges::sort(runs, std::ranges::greater(), [&](const CellJudgement& each) {
    return std::tuple<const std::string&, int, const std::string&>(each.run->started, badness(each),
                                                                   each.run->path);
  });
}

CellJudgement judge_without_usable_run(const CellRequirement& required,
                                       std::span<const RunSummary* const> runs, const std::string& today) {
  if (runs.empty()) {
    return {{CellStatus::missing, {"There is no report."}}};
  }
  const RunSummary& newest = **std::ranges::max_element(
      runs, {}, [](const RunSummary* run) { return std::tie(run->started, run->path); });
  // A run that could not find its build has no digest, and its error is still worth telling.
  if (newest.cell->build_sha256.empty() && newest.verdict() == Verdict::untested && !newest.community) {
    return {assess(newest, {}, today), &newest};
  }
  const Shortfall unrelated = why_unrelated(required, newest);
  return stale_because(newest,
                       unrelated ? *unrelated : why_insufficient(required, newest).value_or("can't be used"));
}

}  // namespace

Words CellRequirement::weak_evidence_of(const RunSummary& run) const {
  Words all = run.weak_evidence;
  all.insert(all.end(), weak_evidence.begin(), weak_evidence.end());
  return all;
}

bool is_from_the_future(const std::string& started) {
  return started > timestamp(-1);
}

CellJudgement judge_runs(const CellRequirement& required, std::span<const RunSummary* const> runs) {
  const std::string today = timestamp();
  std::vector<CellJudgement> related;
  for (const RunSummary* run : runs) {
    if (!why_unrelated(required, *run)) {
      related.push_back({assess(*run, required.cell.expectations, today), run});
    }
  }
  sort_newest_first(related);

  std::optional<CellJudgement> latest;
  auto next = related.begin();
  while (!latest && next != related.end()) {
    latest = judge_latest(required, *next++);
  }
  if (!latest) {
    return judge_without_usable_run(required, runs, today);
  }
  if (latest->status == CellStatus::fail || latest->run == nullptr) {
    return *latest;
  }
  // A later run that came to no verdict hides no failure, and a later pass hides none that the same drivers
  // gave.
  const bool has_verdict = verdict_of(latest->status) != Verdict::untested;
  for (; next != related.end(); ++next) {
    if (next->status == CellStatus::fail && has_verdict && failure_still_counts(*next, *latest->run)) {
      next->status = CellStatus::flaky;
      next->reasons.push_back("The same build, driver and ROCm passed later, in " + latest->run->path +
                              ". Mend the fault, expect it, or remove the failing report.");
      return *next;
    }
    if (next->status == CellStatus::fail && !has_verdict && next->run->inherited_variables.empty()) {
      return *next;
    }
    if (!has_verdict && verdict_of(next->status) != Verdict::untested) {
      break;
    }
  }
  return *latest;
}

}  // namespace gfxcheck
