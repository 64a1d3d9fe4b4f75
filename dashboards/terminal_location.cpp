#include "dashboards/terminal_location.hpp"

#include <fmt/ranges.h>

#include "dashboards/terminal_lines.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

// The label stands beside the first of the lines.
Lines section(std::string_view label, Lines lines) {
  std::erase(lines, "");
  for (std::string& line : lines) {
    line = fmt::format("  {:<12}{}", std::exchange(label, ""), line);
  }
  return lines;
}

std::string tensor_text(const TensorFacts& tensor) {
  return fmt::format("{}, {} [{}]", tensor.name, tensor.type, fmt::join(tensor.shape, ", "));
}

Lines operation_lines(const Trace& trace) {
  Lines lines;
  if (const auto& operation = trace.operation) {
    lines.push_back(fmt::format("{}{} {}", operation->operation,
                                operation->layer ? fmt::format(" in layer {}", *operation->layer) : "",
                                operation->how));
    lines.push_back("result: " + tensor_text(operation->result));
    for (const TensorFacts& input : operation->inputs) {
      lines.push_back("input:  " + tensor_text(input));
    }
    lines.push_back(operation->fused.empty() ? "" : "in one step: " + join(operation->fused, ", "));
  }
  lines.push_back(trace.remark);
  return lines;
}

std::string smallest_text(const SmallestSetup& smallest) {
  const Settings& settings = smallest.settings;
  Lines parts{smallest.shape ? "a batch of " + counted(smallest.shape->batch, "token")
                             : "the case's own steps"};
  if (smallest.shape && smallest.shape->context > 0) {
    parts.push_back(fmt::format("after a context of {}", smallest.shape->context));
  }
  parts.emplace_back(settings.flash_attention ? "with flash attention" : "");
  parts.push_back(settings.cache_type() != Settings().cache_type()
                      ? fmt::format("with a {} cache", settings.cache_type())
                      : "");
  parts.push_back(settings.sequences > 1 ? "with " + counted(settings.sequences, "sequence") : "");
  parts.emplace_back(settings.unified_cache ? "in one cache" : "");
  parts.emplace_back(settings.placement != Placement::one_device ? name_of(settings.placement) : "");
  std::erase(parts, "");
  return join(parts, ", ");
}

Lines switch_lines(const std::vector<Switch>& switches) {
  Lines lines;
  size_t others = 0;
  for (const Switch& tried : switches) {
    if (tried.effect == Switch::Effect::cures) {
      lines.push_back(tried.change);
    } else {
      ++others;
    }
  }
  if (others > 0) {
    lines.push_back(
        fmt::format("{} of the {} switches that were tried did not help", others, switches.size()));
  }
  return lines;
}

Lines reproduction_lines(const Reproduction& reproduction) {
  std::string result = "The build has no llama-perplexity, so this was not tried.";
  if (!reproduction.result.empty()) {
    result = fmt::format("It gave {}{}.", reproduction.result,
                         reproduction.shows_fault ? "" : ", which does not show the fault plainly");
  }
  const std::string shell =
      reproduction.script.extension() == ".ps1" ? "powershell -ExecutionPolicy Bypass -File " : "sh ";
  return {shell + shell_quote(reproduction.script.string()), result};
}

}  // namespace

std::string terminal_location(const Location& location, const fs::path& folder) {
  const CaseResult& failure = *location.failure;
  const Blame& blame = location.blame;
  Lines opening{fmt::format("LOCATED  {} in {} of {}{}", FaultPin::of(failure).kind, failure.id(),
                            location.check.engine.label,
                            failure.device.empty() ? "" : " on " + failure.device)};
  if (location.failed_runs < location.runs) {
    opening.front() += fmt::format(", in {} of {} runs", location.failed_runs, location.runs);
  }
  Lines culprit{std::string(name_of(blame.culprit))};
  culprit.insert(culprit.end(), blame.evidence.begin(), blame.evidence.end());
  culprit.push_back(blame.advice);
  const bool sought_culprit = !blame.evidence.empty() || !blame.advice.empty();
  return terminal_text(
      {opening, location.smallest ? Lines() : finding_lines(failure.findings),
       section("Operation", operation_lines(location.trace)),
       section("Smallest", {location.smallest ? smallest_text(*location.smallest) : ""}),
       section("Cured by", switch_lines(location.switches)),
       section("Culprit", sought_culprit ? culprit : Lines()),
       section("Reproduce", location.reproduction ? reproduction_lines(*location.reproduction) : Lines()),
       section("All of it", {(folder / location_file_name).string()}),
       section("Bug report",
               {shell_command({"gfxcheck", "submit", folder.string(), "--markdown", "bug.md"})})});
}

}  // namespace gfxcheck
