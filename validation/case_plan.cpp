#include "validation/case_plan.hpp"

#include <algorithm>

#include "support/system.hpp"

namespace gfxcheck {
namespace {

using Names = std::vector<std::string>;

std::optional<std::string> objection_to_devices(const Settings& settings, const Names& devices) {
  if (settings.splits() && devices.size() < 2) {
    return "It needs two GPUs.";
  }
  if (settings.placement == Placement::partial_offload && devices.front() == cpu_device) {
    return "It needs a GPU.";
  }
  return std::nullopt;
}

void add_case(std::vector<CaseGroup>& groups, const Names& devices, const Script& script,
              std::optional<std::string> objection) {
  objection = objection ? objection : objection_to_devices(script.settings, devices);
  const auto shared = std::ranges::find_if(groups, [&](const CaseGroup& group) {
    const Script& first = group.scripts.front();
    return group.devices == devices && group.objection == objection && first.settings == script.settings &&
           first.runs == 1 && script.runs == 1;
  });
  (shared != groups.end() ? *shared : groups.emplace_back(CaseGroup{devices, {}, objection}))
      .scripts.push_back(script);
}

}  // namespace

bool is_selected(const Names& only, const std::string& model, const std::string& scenario) {
  const std::string id = fmt::format("{}/{}", model, scenario);
  return only.empty() || std::ranges::any_of(only, [&](const std::string& glob) {
           return glob == id || matches_glob(glob, id);
         });
}

ModelPlan plan_cases(const Subject& subject, const std::vector<Script>& scripts, const Engine& engine,
                     const std::vector<Device>& devices, const Names& only) {
  ModelPlan plan;
  std::vector<std::pair<Script, std::optional<std::string>>> selected;
  for (Script script : scripts) {
    const auto adapted = engine.adapt(script.with_tokens());
    const auto* settings = std::get_if<Settings>(&adapted);
    std::optional<std::string> objection =
        settings == nullptr ? std::optional(std::get<std::string>(adapted)) : std::nullopt;
    if (settings != nullptr) {
      script.settings = *settings;
      objection = subject.objection_to(script);
      plan.golden_scripts.push_back(script);
    }
    if (is_selected(only, subject.name, script.name)) {
      selected.emplace_back(script, objection);
    }
  }
  Names gpus;
  for (const Device& device : devices) {
    for (const auto& [script, objection] : selected) {
      if (!script.settings.splits()) {
        add_case(plan.groups, {device.name}, script, objection);
      }
    }
    if (device.name != cpu_device) {
      gpus.push_back(device.name);
    }
  }
  for (const auto& [script, objection] : selected) {
    if (script.settings.splits()) {
      Names used = gpus.empty() ? Names{devices.front().name} : gpus;
      if (script.settings.placement == Placement::tensor_split && !objection) {
        used.resize(std::min(used.size(), subject.most_gpus_in_tensor_split()));
      }
      add_case(plan.groups, used, script, objection);
    }
  }
  return plan;
}

}  // namespace gfxcheck
