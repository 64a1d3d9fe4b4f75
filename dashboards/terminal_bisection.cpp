#include "dashboards/terminal_bisection.hpp"

#include "dashboards/terminal_lines.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

std::string title_of(const TriedCandidate& candidate) {
  return trim(fmt::format("{}  {}", candidate.name, candidate.subject));
}

void add_candidate(const TriedCandidate& candidate, const fs::path& folder, Lines& lines) {
  const Tally& tally = candidate.tally;
  const std::string runs = counted(tally.passes + tally.failures, "run");
  const std::string message =
      tally.failures > 0 ? fmt::format("fails {} of {}.", tally.failures, runs) : "passes " + runs + ".";
  const char* label = tally.failures > 0 ? "bad" : "good";
  lines.push_back(fmt::format("  {:<8} {}", tally.skipped ? "skipped" : label, title_of(candidate)));
  lines.push_back(fmt::format(
      "           {}", trim(fmt::format("{} {}", tally.skipped ? "" : "It " + message, candidate.detail))));
  if (!candidate.report.empty()) {
    lines.push_back(fmt::format("           {}", (folder / candidate.report).string()));
  }
}

}  // namespace

std::string terminal_bisection(const Bisection& bisection) {
  const char* change = bisection.finds_fix ? "FIRST GOOD" : "FIRST BAD";
  const std::string headline = bisection.suspects.size() == 1
                                   ? fmt::format("{}  {}", change, title_of(bisection.suspects.front()))
                                   : fmt::format("{}  is one of {}, since those between could not be tested",
                                                 change, bisection.suspects.size());
  Lines evidence;
  add_candidate(bisection.before, bisection.folder, evidence);
  for (const TriedCandidate& suspect : bisection.suspects) {
    add_candidate(suspect, bisection.folder, evidence);
  }
  return terminal_text(
      {{headline},
       evidence,
       {fmt::format("  The fault is {} in {}. Confidence: {:.1f}%, after trying {}.", bisection.fault.kind,
                    bisection.case_id, std::min(99.9, 100 * bisection.confidence), bisection.tried.size())}});
}

}  // namespace gfxcheck
