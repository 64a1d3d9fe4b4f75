#include "validation/report.hpp"

#include <algorithm>

#include "host/runtime.hpp"

namespace gfxcheck {

std::string_view name_of(Status status) {
  constexpr std::array<std::string_view, 4> names{"pass", "fail", "skip", "error"};
  return names.at(static_cast<size_t>(status));
}

std::string story_of(const CaseResult& result) {
  const auto fault = std::ranges::find(result.findings, Severity::fault, &Finding::severity);
  return fault != result.findings.end() ? fmt::format("{}: {}.", fault->kind, fault->message) : result.detail;
}

size_t Report::count(Status status) const {
  return std::ranges::count(cases, status, &CaseResult::status);
}

Verdict Report::verdict() const {
  if (count(Status::fail) > 0) {
    return Verdict::fail;
  }
  // A case about the engine's files can pass with no output compared. Probes alone pass only if asked for.
  const bool compared = std::ranges::any_of(cases, [&](const CaseResult& result) {
    return result.status == Status::pass && (!result.phases.empty() || !result.texts.empty() ||
                                             (result.model == probe_cases && !only.empty()));
  });
  return complete && count(Status::error) == 0 && compared ? Verdict::pass : Verdict::untested;
}

Findings Report::all_findings() const {
  Findings findings = warnings;
  for (const CaseResult& result : cases) {
    findings.insert(findings.end(), result.findings.begin(), result.findings.end());
  }
  return findings;
}

bool Report::on_software() const {
  return std::ranges::any_of(devices,
                             [](const Device& device) { return is_software_device(device.description); });
}

}  // namespace gfxcheck
