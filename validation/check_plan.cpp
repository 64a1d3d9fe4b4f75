#include "validation/check_plan.hpp"

#include <algorithm>

#include "host/runtime.hpp"
#include "support/parallel.hpp"
#include "validation/operation_choice.hpp"
#include "validation/own_prompt.hpp"
#include "validation/probes.hpp"

namespace gfxcheck {

CheckPlan::CheckPlan(const Engine& engine, const CheckOptions& options, const std::vector<Device>& devices,
                     const Cache& cache)
    : engine_(engine), options_(options), suite_(options.chosen_suite()), devices_(devices), cache_(cache) {
  plan_probes();
  plan_models();
}

void CheckPlan::add_item(const CheckedModel& model, ModelPlan model_plan) {
  for (const CaseGroup& group : model_plan.groups) {
    for (const ScenarioSpec& spec : group.specs) {
      (group.why_skipped ? record_.not_applicable : record_.run).push_back(model.name + "/" + spec.name);
    }
  }
  if (!model_plan.groups.empty()) {
    items_.push_back({&model, std::move(model_plan)});
  }
}

void CheckPlan::plan_probes() {
  if (!engine_.info().capabilities.has_probes || options_.suite == speed_suite ||
      !options_.operations.empty()) {
    return;
  }
  for (const Device& device : devices_) {
    for (const std::string& name : probe_names()) {
      if (device.name != cpu_device && is_selected(options_.only, probe_cases, name)) {
        probes_.push_back({probe_cases, name, device.name});
      }
    }
  }
}

void CheckPlan::plan_models() {
  OperationFilter filter(options_.operations);
  const auto add = [&](const CheckedModel& model, const std::vector<ScenarioSpec>& specs) {
    add_item(model,
             plan_cases(model, specs, engine_, devices_, {options_.only, filter.for_model(model.gguf)}));
  };
  std::vector<Suite::Canary> chosen = suite_.canaries;
  std::erase_if(chosen, [&](const Suite::Canary& canary) {
    return !options_.with_canaries || std::ranges::none_of(canary.specs, [&](const ScenarioSpec& spec) {
      return is_selected(options_.only, canary.name, spec.name);
    });
  });
  // Each file is read whole, to verify it.
  std::vector<std::optional<CheckedModel>> opened(chosen.size());
  parallel_for(chosen.size(), [&](size_t index) {
    opened[index] = CheckedModel::canary(chosen[index].name, options_.seed, cache_);
  });
  for (size_t index = 0; index < chosen.size(); ++index) {
    add(canaries_.emplace_back(std::move(*opened[index])), chosen[index].specs);
  }
  for (const CheckedModel& model : options_.user_models) {
    std::vector<ScenarioSpec> specs = suite_.specs_for_users(model.gguf);
    specs.insert(specs.end(), options_.fixed_model_specs.begin(), options_.fixed_model_specs.end());
    add(model, specs);
  }
  for (const CheckedModel& model : options_.prompted_models) {
    add(model, own_prompt_specs(model, engine_));
  }
  filter.require_all_reached();
}

std::vector<Device> CheckPlan::timed_devices() const {
  std::vector<Device> devices = devices_;
  std::erase_if(devices, [&](const Device& device) {
    return options_.suite != speed_suite &&
           (!suite_.checks_speed || !options_.with_canaries || device.name == cpu_device ||
            is_software_device(device.description));
  });
  return devices;
}

Words CheckPlan::timed_canaries() const {
  const std::vector<Device> devices = timed_devices();
  Words names = speed_models(devices);
  std::erase_if(names, [&](const std::string& name) {
    return devices.empty() || !is_selected(options_.only, name, speed_scenario);
  });
  return names;
}

std::vector<CaseResult> CheckPlan::foresee_speed() const {
  std::vector<CaseResult> cases;
  for (const std::string& name : timed_canaries()) {
    for (const Device& device : timed_devices()) {
      cases.push_back({name, speed_scenario, device.name});
    }
  }
  return cases;
}

void CheckPlan::plan_speed(Progress& progress) {
  const std::vector<Device> devices = timed_devices();
  const auto add = [&](const CheckedModel& model) {
    const Workload& workload = workloads_[&model] =
        choose_workload(model.gguf, devices, options_.speed.depths, options_.speed.against != nullptr);
    const ScenarioSpec spec = workload.spec(speed_settings(engine_, model.gguf, workload));
    ModelPlan model_plan = plan_cases(model, {spec}, engine_, devices, {options_.only});
    if (!model_plan.golden_specs.empty()) {
      model_plan.golden_specs.push_back(workload.brief().spec(model_plan.golden_specs.front().settings));
    }
    timed_rates_ += model_plan.groups.size() * workload.rates().size();
    add_item(model, std::move(model_plan));
  };
  if (options_.suite == speed_suite && !options_.user_models.empty()) {
    std::ranges::for_each(options_.user_models, add);
    return;
  }
  for (const std::string& name : timed_canaries()) {
    progress.note(fmt::format("Preparing the model {}, to time.", name));
    add(canaries_.emplace_back(CheckedModel::canary(name, options_.seed, cache_)));
  }
}

}  // namespace gfxcheck
