#include "dashboards/terminal_lines.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "support/text.hpp"

namespace gfxcheck {

void add_explanation(const Finding& finding, Lines& lines) {
  for (const std::string& line : finding.evidence) {
    lines.push_back(fmt::format("{}| {}", indent, line));
  }
  if (!finding.remedy.empty()) {
    lines.push_back(fmt::format("{}{}", indent, finding.remedy));
  }
}

Lines finding_lines(Findings findings) {
  std::ranges::stable_sort(findings, {}, &Finding::severity);
  Lines lines;
  for (const Finding& finding : findings) {
    lines.push_back(fmt::format("  {}{}   {}", finding.severity == Severity::warning ? "warning: " : "",
                                finding.kind, finding.message));
    add_explanation(finding, lines);
  }
  return lines;
}

std::string terminal_text(const std::vector<Lines>& paragraphs) {
  std::string text;
  for (const Lines& lines : paragraphs) {
    text += text.empty() || lines.empty() ? "" : "\n";
    for (const std::string& line : lines) {
      text += printable(line) + "\n";
    }
  }
  return text;
}

}  // namespace gfxcheck
