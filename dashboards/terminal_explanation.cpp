#include "dashboards/terminal_explanation.hpp"

#include <fmt/core.h>

#include "dashboards/terminal_lines.hpp"
#include "support/text.hpp"

namespace gfxcheck {

std::string terminal_explanation(const Explanation& explanation) {
  const auto& [gfx, name] = explanation.gpu;
  const std::string gpu = gfx.empty() || name.empty() ? name + gfx : fmt::format("{} ({})", name, gfx);
  const std::string where = gpu.empty() ? "" : " on " + gpu;
  if (explanation.verdict() == Verdict::fail) {
    return terminal_text(
        {{fmt::format("FAIL  {}{}", join(classes_of(explanation.findings, Severity::fault), ", "), where)},
         finding_lines(explanation.findings)});
  }
  return terminal_text(
      {{"UNTESTED  no known fault in this log" + where},
       finding_lines(explanation.findings),
       {"  That does not show that the run was right: wrong results leave no trace in a log.",
        "  To find out:  gfxcheck check --engine DIR"}});
}

}  // namespace gfxcheck
