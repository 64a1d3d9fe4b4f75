#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "report/policy.hpp"

namespace gfxcheck {
namespace {

const char* doubt_about(Proof proof) {
  switch (proof) {
    case Proof::log:
      return "only the engine's log shows that the device did the work";
    case Proof::server:
      return "only the server's own word shows that the device did the work";
    case Proof::unrecorded:
      return "the report is too old to say how the device's work was proven";
    case Proof::operations:
      break;
  }
  return nullptr;
}

// Each is the end of a sentence that starts "In 3 cases,".
Words doubts_about(const CaseResult& result, const Evidence& evidence) {
  Words doubts;
  if (evidence.device_kind == DeviceKind::emulated) {
    doubts.emplace_back("the device was an emulator");
  }
  if (const char* doubt = doubt_about(evidence.proof)) {
    doubts.emplace_back(doubt);
  }
  // The scenario partial-offload leaves layers to the CPU on purpose.
  if (result.settings.placement != Placement::partial_offload) {
    if (evidence.share && *evidence.share < 1) {
      doubts.emplace_back("the CPU multiplied by some of the layers' weights");
    } else if (!evidence.cpu_operations.empty()) {
      doubts.push_back("the CPU computed " + join(evidence.cpu_operations, ", "));
    }
  }
  if (!evidence.has_independent_golden) {
    doubts.emplace_back("the code under test also made the golden");
  }
  if (std::ranges::count(result.findings, finding_class::last_token_only, &Finding::kind) != 0) {
    doubts.emplace_back("only the last token of each batch was compared");
  }
  return doubts;
}

}  // namespace

Words weak_evidence_in(const Report& report) {
  std::map<std::string, size_t> counts;
  for (const CaseResult& result : report.cases) {
    if (result.status == Status::pass && result.evidence) {
      for (const std::string& doubt : doubts_about(result, *result.evidence)) {
        ++counts[doubt];
      }
    }
  }
  Words sentences;
  for (const auto& [doubt, count] : counts) {
    sentences.push_back(fmt::format("In {}, {}.", counted(count, "case"), doubt));
  }
  return sentences;
}

Words inherited_variables(const Report& report) {
  Words names;
  for (const auto& [name, value] : report.engine.variables) {
    const bool was_given = report.runtime.variables.contains(name) ||
                           std::ranges::count(report.engine.added_variables, name) != 0;
    if (!was_given && !is_harmless_variable(name)) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace gfxcheck
