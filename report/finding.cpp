#include "report/finding.hpp"

#include <algorithm>
#include <array>

namespace gfxcheck {

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 3> names{"pass", "fail", "untested"};
  return names.at(static_cast<size_t>(verdict));
}

std::string_view name_of(Severity severity) {
  return severity == Severity::fault ? "fault" : "warning";
}

std::vector<std::string> classes_of(const Findings& findings, Severity severity) {
  std::vector<std::string> classes;
  for (const Finding& finding : findings) {
    if (finding.severity == severity && std::ranges::find(classes, finding.kind) == classes.end()) {
      classes.push_back(finding.kind);
    }
  }
  return classes;
}

Findings as_warnings(Findings findings) {
  for (Finding& finding : findings) {
    finding.severity = Severity::warning;
  }
  return findings;
}

bool has_fault(const Findings& findings) {
  return std::ranges::find(findings, Severity::fault, &Finding::severity) != findings.end();
}

void append(Findings& findings, const Findings& more) {
  for (const Finding& finding : more) {
    if (std::ranges::find(findings, finding) == findings.end()) {
      findings.push_back(finding);
    }
  }
}

}  // namespace gfxcheck
