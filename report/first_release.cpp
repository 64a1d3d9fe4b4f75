#include "report/first_release.hpp"

#include <algorithm>

#include <re2/re2.h>

namespace gfxcheck {
namespace {

// That release also gave this reason when the engine or the reference refused a case. Such a case has been
// run, or has the refusal as a finding.
bool was_left_out_by_plan(const CaseResult& result, const Report& report) {
  if (result.status != Status::skip || result.reason != skip_reason::not_applicable || result.runs > 0 ||
      !result.findings.empty()) {
    return false;
  }
  if (result.model == probe_cases) {
    return result.scenario == "matrix-unit";
  }
  // With no flags, the plan never left out a plain case of a canary, unless the engine was driven as a
  // server.
  const auto model = std::ranges::find(report.models, result.model, &ModelRecord::name);
  const bool is_plain = result.settings == Settings{.micro_batch = result.settings.micro_batch};
  return !is_plain || (model != report.models.end() && !model->is_canary) || !report.engine.flags.empty() ||
         std::ranges::count(report.warnings, finding_class::weak_evidence, &Finding::kind) != 0;
}

// With such flags, that release passed a case whatever the device's share was, and did not record the share.
bool may_keep_every_layer_on_cpu(const Words& flags) {
  static const RE2 flag(
      R"((?:^| )(?:(?:-ngl|--(?:n[-_])?gpu[-_]layers) [01](?: |$)|-ot |--override[-_]tensor ))");
  return RE2::PartialMatch(join(flags, " "), flag);
}

bool has_library(const Report& report, std::string_view name) {
  return std::ranges::any_of(report.engine.libraries,
                             [&](const std::string& library) { return contains(library, name); });
}

}  // namespace

bool is_from_first_release(const Report& report) {
  return !report.is_audit && !report.plan && report.stored_header &&
         report.stored_header->gfxcheck_version == "0.1.0";
}

void infer_plan_and_evidence(Report& report) {
  for (DeviceRecord& device : report.devices) {
    // On Linux, a HIP runtime reaches a GPU only through the HSA runtime.
    if (device.name.starts_with("ROCm") && has_library(report, "libamdhip64.so") &&
        !has_library(report, "libhsa-runtime")) {
      device.kind = std::max(device.kind, DeviceKind::emulated);
    }
  }
  if (report.runtime.vulkan_driver) {
    report.engine.added_variables = {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"};
  }
  if (report.runtime.rocm) {
    report.engine.added_variables.emplace_back("ROCM_PATH");
  }
  const bool is_share_in_doubt = may_keep_every_layer_on_cpu(report.engine.flags);
  PlanRecord plan;
  for (CaseResult& result : report.cases) {
    (was_left_out_by_plan(result, report) ? plan.not_applicable : plan.run).push_back(result.id());
    if (result.status == Status::pass && result.model != engine_cases &&
        (!is_share_in_doubt || result.device == cpu_device)) {
      result.evidence = Evidence{.device_kind = report.kind_of_devices(result.device),
                                 .has_independent_golden = report.has_independent_golden(result)};
    }
  }
  report.plan = std::move(plan);
}

}  // namespace gfxcheck
