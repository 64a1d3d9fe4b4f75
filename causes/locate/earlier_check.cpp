#include "causes/locate/earlier_check.hpp"

#include <algorithm>

#include "causes/fault_pin.hpp"
#include "validation/case_plan.hpp"

namespace gfxcheck {
namespace {

bool is_of_users_model(const Report& report, const CaseResult& result) {
  const auto model = std::ranges::find(report.models, result.model, &ModelRecord::name);
  return model != report.models.end() && !model->is_canary;
}

Words cases_that_lead_to(const CaseResult& failure, const Report& report) {
  // These come with any case.
  if (failure.model == engine_cases || failure.scenario == screening_scenario) {
    return report.only;
  }
  Words ids;
  for (const CaseResult& result : report.cases) {
    if (result.id() == failure.id() && result.device == failure.device) {
      break;
    }
    if (result.model == failure.model && result.device == failure.device &&
        result.settings == failure.settings && result.is_own_prompt() == failure.is_own_prompt() &&
        result.status == Status::pass && result.runs == 1) {
      ids.push_back(result.id());
    }
  }
  ids.push_back(failure.id());
  return ids;
}

// What the check inherited from its shell may be what made it fail.
Runtime runtime_in(const Report& report) {
  Runtime runtime = report.runtime;
  const Environment now = with_runtime(current_environment(), runtime.wrapper.empty() ? runtime : Runtime());
  for (const auto& [name, value] : report.engine.variables) {
    if (runtime.wrapper.empty() && !now.contains(name) &&
        std::ranges::count(report.engine.added_variables, name) == 0) {
      runtime.variables.emplace(name, value);
    }
  }
  return runtime;
}

}  // namespace

std::optional<CheckRequest> request_to_repeat(const Report& report, CheckRequest given) {
  if (report.origin) {
    throw bad_input(
        "that is a shared report, which does not say where its files are. Give the report.json that the "
        "check wrote on this machine.");
  }
  std::vector<CaseResult> failures = failures_by_cost(report);
  std::erase_if(failures,
                [&](const CaseResult& each) { return !is_selected(given.only, each.model, each.scenario); });
  std::ranges::stable_partition(failures, can_be_varied);
  std::ranges::stable_partition(failures,
                                [&](const CaseResult& each) { return is_of_users_model(report, each); });
  if (failures.empty()) {
    return std::nullopt;
  }
  const CaseResult& failure = failures.front();
  CheckRequest request = std::move(given);
  if (request.engine == builtin_engine_name) {
    (report.engine.was_running ? request.server : request.engine) = report.engine.source;
  }
  request.engine_flags = report.engine.flags;
  request.devices = split(failure.device, ",");
  request.runtime = runtime_in(report);
  request.is_emulated = std::ranges::count(report.devices, DeviceKind::emulated, &DeviceRecord::kind) != 0;
  request.allow_software = report.on_software();
  request.suite = report.suite;
  request.seed = report.seed;
  request.operations = report.operations;
  request.only = cases_that_lead_to(failure, report);
  request.prompt = failure.is_own_prompt() ? report.prompt : "";
  // A canary's failure needs no model of the user's, unless a flag is for one.
  const bool needs_models = is_of_users_model(report, failure) ||
                            !projector_in(request.engine_flags).empty() ||
                            !adjustments_in(request.engine_flags).empty();
  for (const ModelRecord& model : report.models) {
    if (needs_models && !model.is_canary && request.model_names.emplace(model.path, model.name).second) {
      request.models.push_back(model.path);
    }
  }
  return request;
}

}  // namespace gfxcheck
