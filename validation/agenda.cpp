#include "validation/agenda.hpp"

#include <algorithm>

#include "host/runtime.hpp"

namespace gfxcheck {

Agenda::Agenda(const Engine& engine, const CheckPlan& plan, const Suite& suite,
               const std::vector<Device>& devices, const Cache& cache, Progress& progress)
    : engine_(engine), plan_(plan) {
  plan_models(suite, devices, cache);
  plan_speed(suite, devices, cache, progress);
}

void Agenda::add_item(const Subject& subject, ModelPlan model_plan) {
  for (const CaseGroup& group : model_plan.groups) {
    case_count_ += group.scripts.size();
  }
  if (!model_plan.groups.empty()) {
    items_.push_back({&subject, std::move(model_plan)});
  }
}

void Agenda::plan_speed(const Suite& suite, std::vector<Device> devices, const Cache& cache,
                        Progress& progress) {
  const bool is_bench = plan_.suite == speed_suite;
  std::erase_if(devices, [&](const Device& device) {
    return !is_bench && (!suite.checks_speed || !plan_.with_canaries || device.name == cpu_device ||
                         is_software_device(device.description));
  });
  const auto add = [&](const Subject& subject) {
    const Workload& workload = workloads_[&subject] =
        choose_workload(subject.model, devices, plan_.speed.depths, plan_.speed.against != nullptr);
    const Script script = workload.script(speed_settings(engine_, workload));
    ModelPlan model_plan = plan_cases(subject, {script}, engine_, devices, plan_.only);
    if (!model_plan.golden_scripts.empty()) {
      model_plan.golden_scripts.push_back(
          workload.brief().script(model_plan.golden_scripts.front().settings));
    }
    timed_rates_ += model_plan.groups.size() * workload.rates().size();
    add_item(subject, std::move(model_plan));
  };
  if (is_bench && !plan_.user_models.empty()) {
    std::ranges::for_each(plan_.user_models, add);
    return;
  }
  for (const std::string& name : speed_models(devices)) {
    if (!devices.empty() && is_selected(plan_.only, name, speed_scenario)) {
      progress.note(fmt::format("Preparing the model {}, to time.", name));
      add(canaries_.emplace_back(Subject::canary(name, plan_.seed, cache)));
    }
  }
}

void Agenda::plan_models(const Suite& suite, const std::vector<Device>& devices, const Cache& cache) {
  const auto add = [&](const Subject& subject, const std::vector<Script>& scripts) {
    add_item(subject, plan_cases(subject, scripts, engine_, devices, plan_.only));
  };
  for (const Suite::Canary& canary : plan_.with_canaries ? suite.canaries : std::vector<Suite::Canary>()) {
    if (std::ranges::any_of(canary.scripts, [&](const Script& script) {
          return is_selected(plan_.only, canary.name, script.name);
        })) {
      add(canaries_.emplace_back(Subject::canary(canary.name, plan_.seed, cache)), canary.scripts);
    }
  }
  std::vector<Script> scripts = suite.user_model_scripts;
  scripts.insert(scripts.end(), plan_.server_scripts.begin(), plan_.server_scripts.end());
  for (const Subject& subject : plan_.user_models) {
    add(subject, scripts);
  }
}

}  // namespace gfxcheck
