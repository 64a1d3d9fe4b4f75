#include "report/assessment.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "report/expectation.hpp"

namespace gfxcheck {
namespace {

// Only the first case gets a line, since a broken driver fails them all.
std::string reason_for(const std::vector<const JudgedCase*>& cases) {
  const JudgedCase& first = *cases.front();
  const size_t alike = std::ranges::count(cases, first.classes, &JudgedCase::classes);
  std::string others = alike > 1 ? fmt::format(" It is one of {} such cases.", alike) : "";
  if (alike < cases.size()) {
    others += fmt::format(" There is another cause in {}.", counted(cases.size() - alike, "more case"));
  }
  return fmt::format("{}{}: {}{}{}", first.id,
                     first.status == Status::skip ? " was skipped as " + first.classes.front() : "",
                     first.message, first.message.ends_with('.') ? "" : ".", others);
}

// Adds a reason for each expectation that matters. Returns whether one of them no longer shows.
bool review_expectations(const RunSummary& run, const std::vector<Expectation>& known,
                         const std::string& today, Words& reasons) {
  bool passed_unexpectedly = false;
  for (const Expectation& each : known) {
    const bool shown =
        std::ranges::any_of(run.cases(), [&](const JudgedCase& judged) { return shows(judged, each); });
    std::vector<Status> statuses;
    for (const JudgedCase& judged : run.cases()) {
      if (selects_case(each.case_glob, judged.id)) {
        statuses.push_back(judged.status);
      }
    }
    const bool passed =
        std::ranges::count(statuses, Status::pass) != 0 ||
        (statuses.empty() && each.case_glob == start_case && !run.is_audit && run.verdict() == Verdict::pass);
    const std::string kinds = join(each.kinds, " or ");
    if (shown) {
      reasons.push_back(has_expired(each, today) ? fmt::format("{} was expected only until {}: {}", kinds,
                                                               each.expires, each.reason)
                                                 : fmt::format("Known {}: {}", kinds, each.reason));
    } else if (passed && !has_expired(each, today) &&
               std::ranges::count(each.kinds, finding_class::nondeterministic) == 0) {
      passed_unexpectedly = true;
      reasons.push_back(fmt::format("{} was expected in {}, and did not show. Take it out of \"expect\": {}",
                                    kinds, each.case_glob, each.reason));
    }
  }
  return passed_unexpectedly;
}

// Probes and the cases about the engine's files can pass with no model having run.
bool has_model_pass(const RunSummary& run) {
  return std::ranges::any_of(run.cases(), [](const JudgedCase& judged) {
    const std::string_view model = std::string_view(judged.id).substr(0, judged.id.find('/'));
    return judged.status == Status::pass && model != engine_cases && model != probe_cases;
  });
}

}  // namespace

std::string_view name_of(CellStatus status) {
  constexpr std::array<std::string_view, 11> names{
      "pass",      "audited", "known-failure", "fail",    "unexpected-pass", "flaky",
      "unchecked", "error",   "stale",         "missing", "not-run"};
  return names.at(static_cast<size_t>(status));
}

Verdict verdict_of(CellStatus status) {
  if (status <= CellStatus::known_failure) {
    return Verdict::pass;
  }
  return status <= CellStatus::flaky ? Verdict::fail : Verdict::untested;
}

Assessment assess(const RunSummary& run, const std::vector<Expectation>& expectations,
                  const std::string& today) {
  const std::vector<Expectation> known = expectations_for(run, expectations);
  std::map<Status, std::vector<const JudgedCase*>> blocking;
  for (const JudgedCase& judged : run.cases()) {
    if (judged.blocks && !is_expected(judged, known, today)) {
      blocking[judged.status].push_back(&judged);
    }
  }
  Assessment assessment;
  for (const auto& [status, cases] : blocking) {
    assessment.reasons.push_back(reason_for(cases));
    for (const JudgedCase* judged : cases) {
      std::ranges::copy_if(
          judged->classes, std::back_inserter(assessment.faults), [&](const std::string& kind) {
            return judged->status == Status::fail && std::ranges::count(assessment.faults, kind) == 0;
          });
    }
  }
  const Words& gaps = run.judgement.gaps;
  assessment.reasons.insert(assessment.reasons.end(), gaps.begin(), gaps.end());
  const bool passed_unexpectedly = run.complete && review_expectations(run, known, today, assessment.reasons);

  if (blocking.contains(Status::fail)) {
    assessment.status = CellStatus::fail;
  } else if (blocking.contains(Status::error) || !run.complete) {
    assessment.status = CellStatus::error;
  } else if (!blocking.empty() || !gaps.empty()) {
    assessment.status = CellStatus::unchecked;
  } else if (run.verdict() == Verdict::fail) {
    assessment.status = CellStatus::known_failure;
  } else if (run.verdict() == Verdict::untested && !has_model_pass(run)) {
    assessment.status = CellStatus::unchecked;
    assessment.reasons.emplace_back(
        "Every case was skipped. An expectation can excuse some skips, but not all.");
  } else {
    assessment.status = run.is_audit ? CellStatus::audited : CellStatus::pass;
  }
  assessment.of_cases = assessment.status;
  if (passed_unexpectedly && assessment.status != CellStatus::fail &&
      assessment.status != CellStatus::error) {
    assessment.status = CellStatus::unexpected_pass;
  }
  return assessment;
}

}  // namespace gfxcheck
