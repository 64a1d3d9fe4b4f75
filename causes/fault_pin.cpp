#include "causes/fault_pin.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "support/text.hpp"
#include "validation/suite.hpp"

namespace gfxcheck {
namespace {

// Without the file and line, which move from one build to the next.
std::string signature_of(const Finding& finding) {
  if (finding.kind == finding_class::crash) {
    return finding.message;
  }
  std::string condition;
  RE2::PartialMatch(finding.kind == finding_class::assertion ? join(finding.evidence, "\n") : "",
                    R"((?:GGML_ASSERT|Assertion )([(`'].*))", &condition);
  return condition;
}

double cost_of(const Report& report, const CaseResult& result) {
  const auto model = std::ranges::find(report.models, result.model, &ModelRecord::name);
  if (model == report.models.end()) {
    return 0;
  }
  std::error_code gone;
  const auto bytes = static_cast<double>(fs::file_size(model->path, gone));
  if (result.scenario == speed_scenario) {
    return bytes * 1e6;
  }
  // A batch costs as much as several tokens do, and text is a blunter test than logits.
  constexpr double tokens_per_batch = 8;
  constexpr double for_text = 1e4;
  const ScenarioSpec spec = spec_named(result.scenario);
  double tokens = 0;
  for (const StepSpec& step : spec.steps) {
    for (const int count : step.tokens) {
      tokens += step.times * (count + tokens_per_batch) + (step.generate > 0 ? for_text : 0);
    }
  }
  return bytes * tokens * spec.runs;
}

}  // namespace

FaultPin FaultPin::of(const CaseResult& result, const std::string& kind) {
  const auto finding = std::ranges::find_if(result.findings, [&](const Finding& each) {
    return each.severity == Severity::fault && (kind.empty() || each.kind == kind);
  });
  return {finding->kind, signature_of(*finding)};
}

bool FaultPin::shown_by(const CaseResult& result) const {
  return std::ranges::any_of(result.findings, [&](const Finding& finding) {
    return finding.severity == Severity::fault && finding.kind == kind && signature_of(finding) == signature;
  });
}

bool can_be_varied(const CaseResult& failure) {
  return failure.model != engine_cases && failure.model != probe_cases && failure.scenario != speed_scenario;
}

std::vector<CaseResult> failures_by_cost(const Report& report, const std::string& kind) {
  std::vector<CaseResult> failures = report.cases;
  std::erase_if(failures, [&](const CaseResult& result) {
    return result.status != Status::fail ||
           (!kind.empty() && std::ranges::count(classes_of(result.findings, Severity::fault), kind) == 0);
  });
  std::ranges::stable_sort(failures, {}, [&](const CaseResult& result) { return cost_of(report, result); });
  return failures;
}

}  // namespace gfxcheck
