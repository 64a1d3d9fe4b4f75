#include "report/case_result.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <fmt/format.h>

namespace gfxcheck {

std::string_view name_of(Status status) {
  constexpr std::array<std::string_view, 4> names{"pass", "fail", "skip", "error"};
  return names.at(static_cast<size_t>(status));
}

std::string_view name_of(DeviceKind kind) {
  constexpr std::array<std::string_view, 4> names{"hardware", "unknown", "emulated", "software"};
  return names.at(static_cast<size_t>(kind));
}

std::string_view name_of(Proof proof) {
  constexpr std::array<std::string_view, 4> names{"operations", "log", "server", "unrecorded"};
  return names.at(static_cast<size_t>(proof));
}

double percentage_of(double share) {
  return std::clamp(std::round(100 * share), 1.0, 99.0);
}

std::optional<float> CaseResult::limit_used() const {
  std::optional<float> most;
  for (const PhaseResult& phase : phases) {
    const float used = phase.non_finite_rows > 0 ? std::numeric_limits<float>::infinity() : phase.limit_used;
    most = std::max(most.value_or(0), used);
  }
  return most;
}

bool CaseResult::has_comparisons() const {
  return std::ranges::any_of(phases, [](const PhaseResult& phase) { return phase.rows > 0; }) ||
         std::ranges::any_of(texts, [](const TextResult& text) { return text.tokens > 0; });
}

std::string summary_of(const CaseResult& result) {
  const auto fault = std::ranges::find(result.findings, Severity::fault, &Finding::severity);
  if (fault == result.findings.end()) {
    return result.detail;
  }
  return fmt::format("{}: {}{}", fault->kind, fault->message, fault->message.ends_with('.') ? "" : ".");
}

}  // namespace gfxcheck
