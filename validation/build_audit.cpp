#include "validation/build_audit.hpp"

#include <algorithm>

#include "host/rocm.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

bool uses_hip(const audit::File& file) {
  return !file.bundles.empty() || std::ranges::any_of(file.binary.needed, is_rocm_library);
}

}  // namespace

void audit_build(const EngineFiles& build, const Environment& environment, const audit::Policy& policy,
                 Report& report) {
  audit::Request request{.targets = effective_targets(report.host.gpus, environment),
                         .policy = policy,
                         .places = {build.library_folders, system_library_folders(machine_root())},
                         .environment = environment};
  std::ranges::move(library_path_of(environment), std::back_inserter(request.places.named));
  try {
    std::vector<audit::Package> packages;
    if (std::ranges::any_of(
            packages.emplace_back(audit::Package::in_place(report.engine.source, build.binaries)).files(),
            uses_hip)) {
      report.audit = audit::run_audit(std::move(packages), request);
    }
  } catch (const Error& error) {
    rethrow_unless_bad_input(error);
    report.warnings.push_back(
        warning(finding_class::unaudited, fmt::format("The build was not audited: {}", error.what())));
  }
}

void link_to_audit(const audit::Audit& audit, CaseResult& result) {
  using namespace finding_class;
  using Classes = std::vector<std::string>;
  static const std::map<std::string, Classes> may_cause{
      {missing_code_object, {missing_code_object, crash, assertion, no_device}},
      {missing_blas_kernels, {missing_blas_kernels, crash}},
      {missing_library, {missing_library, no_device, cpu_fallback}},
      {"launch-bounds", {wrong_logits, non_finite, gibberish, looping, nondeterministic}},
      {"wave-size", {wrong_logits, non_finite, gibberish, looping}}};
  const Classes faults = classes_of(result.findings, Severity::fault);
  const bool ran_elsewhere = !result.device.empty() && !contains(result.device, "ROCm");
  for (const Finding& finding : ran_elsewhere ? Findings() : audit.all_findings()) {
    const auto effects = may_cause.find(finding.kind);
    if (effects != may_cause.end() && std::ranges::find_first_of(faults, effects->second) != faults.end()) {
      append(result.findings, {finding});
    }
  }
}

CaseResult judge_self_contained(const EngineInfo& info, const fs::path& root) {
  CaseResult result{engine_cases, self_contained_scenario};
  if (info.libraries.empty() || info.libraries_sampled) {
    result.detail = "Nothing shows all the libraries that it loaded. Audit it instead.";
    return result;
  }
  for (const fs::path library : info.libraries) {
    if (is_rocm_library(library.filename().string()) && !is_inside(library, root)) {
      result.findings.push_back(
          {finding_class::outside_library,
           fmt::format("it loaded {}, though it must be self-contained", library.string()),
           "Ship that library, and give the build the run path $ORIGIN."});
    }
  }
  result.status = result.findings.empty() ? Status::pass : Status::fail;
  return result;
}

}  // namespace gfxcheck
