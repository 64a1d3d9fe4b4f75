#include "dashboards/terminal_speed.hpp"

#include "support/text.hpp"

namespace gfxcheck {
namespace {

std::string figure(double rate) {
  return fmt::format("{:.{}f}", rate, rate < 100 ? 1 : 0);
}

std::string rate_line(const Rate& rate) {
  std::string line =
      fmt::format("{}{} at depth {:<5} {:>7} tokens/s", indent, rate.phase, rate.depth, figure(rate.median));
  if (const auto& comparison = rate.comparison) {
    const bool differs = comparison->difference != Comparison::Difference::none;
    line += fmt::format("   other {:>7}   {:.2f}x ({:.2f} to {:.2f})  {}", figure(comparison->other_rate),
                        comparison->ratio, comparison->lowest, comparison->highest,
                        differs ? name_of(comparison->difference) : "no difference shown");
  }
  return rate.on_cpu ? line + "   CPU " + figure(*rate.on_cpu) : line;
}

}  // namespace

std::vector<Lines> speed_paragraphs(const Report& report) {
  std::vector<Lines> paragraphs;
  for (const CaseResult& result : report.cases) {
    if (!result.speed) {
      continue;
    }
    const Speed& speed = *result.speed;
    Lines& lines = paragraphs.emplace_back();
    lines.push_back(
        fmt::format("  {} on {}{}{}", result.model, result.device,
                    speed.device_bytes ? ", in " + human_bytes(*speed.device_bytes) + " of its memory" : "",
                    report.against ? ", against " + report.against->label : ""));
    for (const Rate& rate : speed.rates) {
      lines.push_back(rate_line(rate));
    }
    if (const std::optional<double> share = speed.bandwidth_share()) {
      lines.push_back(
          fmt::format("{}Decoding reads weights at {:.0f}% of the {:.4g} GB/s that the device can read.",
                      indent, 100 * *share, *speed.bandwidth / 1e9));
    }
    if (!speed.cpu_operations.empty()) {
      lines.push_back(fmt::format("{}On the CPU: {}", indent, join(speed.cpu_operations, ", ")));
    }
  }
  return paragraphs;
}

}  // namespace gfxcheck
