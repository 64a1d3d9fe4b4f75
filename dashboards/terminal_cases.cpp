#include "dashboards/terminal_cases.hpp"

#include <algorithm>
#include <cmath>

namespace gfxcheck {
namespace {

using Change = CaseComparison::Change;

template <class Case>
std::string name_among(const std::vector<Case>& cases, const std::string& id, const std::string& device) {
  const bool has_one_device = std::ranges::all_of(
      cases, [&](const Case& other) { return other.device.empty() || other.device == cases.back().device; });
  return has_one_device || device.empty() ? id : fmt::format("{} on {}", id, device);
}

std::string share_text(std::optional<float> share) {
  if (!share) {
    return "-";
  }
  return std::isfinite(*share) ? fmt::format("{:.2f}", *share) : "NaN";
}

Lines comparison_section(const std::vector<CaseComparison>& cases, Change change, std::string_view title) {
  Lines lines;
  for (const CaseComparison& each : cases) {
    if (each.change == change) {
      const std::string margins =
          change == Change::margin_moved
              ? fmt::format("{} to {} of its limit", share_text(each.before), share_text(each.after))
              : "";
      lines.push_back(
          std::string(indent) +
          trim(fmt::format("{}   {}{}", name_among(cases, each.id, each.device), margins, each.message)));
    }
  }
  if (!lines.empty()) {
    lines.insert(lines.begin(), fmt::format("  {} ({})", title, lines.size()));
  }
  return lines;
}

}  // namespace

std::string terminal_case_list(const std::vector<CaseResult>& cases) {
  Lines lines;
  for (const CaseResult& each : cases) {
    lines.push_back(name_among(cases, each.id(), each.device) +
                    (each.status == Status::skip ? "   not applicable: " + each.detail : ""));
  }
  return terminal_text({lines});
}

Lines margin_lines(const Report& report) {
  std::vector<const CaseResult*> measured;
  for (const CaseResult& result : report.cases) {
    if (result.limit_used()) {
      measured.push_back(&result);
    }
  }
  std::ranges::stable_sort(measured, std::greater(), &CaseResult::limit_used);
  Lines lines{"  The share of its limit that each case used. Above 1 is wrong."};
  for (const CaseResult* result : measured) {
    lines.push_back(fmt::format("  {:>8}  {}", share_text(result->limit_used()),
                                name_among(report.cases, result->id(), result->device)));
  }
  return measured.empty() ? Lines() : lines;
}

std::string terminal_comparison(const std::vector<CaseComparison>& cases) {
  const auto count = [&](Change change) {
    return std::ranges::count(cases, change, &CaseComparison::change);
  };
  std::string headline = has_new_failure(cases)
                             ? fmt::format("WORSE  The second report has a new failure in {}.",
                                           counted(count(Change::newly_fails), "case"))
                             : "NO NEW FAILURE  in the cases that the second report judged.";
  if (const size_t lost = count(Change::no_longer_judged); lost > 0) {
    headline += fmt::format(" It did not judge {} that the first did.", counted(lost, "case"));
  }
  if (!cases.empty() && count(Change::bit_identical) == std::ssize(cases)) {
    return terminal_text(
        {{fmt::format("IDENTICAL  The logits are bit-identical in every case ({}).", cases.size())}});
  }
  return terminal_text(
      {{headline},
       comparison_section(cases, Change::newly_fails, "Newly failing"),
       comparison_section(cases, Change::no_longer_judged, "No longer judged"),
       comparison_section(cases, Change::still_fails, "Still failing"),
       comparison_section(cases, Change::fixed, "Fixed"),
       comparison_section(cases, Change::margin_moved, "Margin moved"),
       comparison_section(cases, Change::alike, "Same margin, but not shown to be bit-identical"),
       comparison_section(cases, Change::other_inputs, "Another model or cache type, so not compared"),
       comparison_section(cases, Change::newly_judged, "Passing, and judged only in the second"),
       comparison_section(cases, Change::bit_identical, "Bit-identical")});
}

}  // namespace gfxcheck
