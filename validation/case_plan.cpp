#include "validation/case_plan.hpp"

#include <algorithm>

#include "host/backend.hpp"
#include "host/runtime.hpp"
#include "report/policy.hpp"

namespace gfxcheck {
namespace {

using Names = std::vector<std::string>;

std::optional<std::string> why_devices_cannot_run(const Settings& settings, const Names& devices) {
  if (settings.splits() && devices.size() < 2) {
    return "It needs two GPUs.";
  }
  if (settings.placement == Placement::partial_offload && devices.front() == cpu_device) {
    return "It needs a GPU.";
  }
  return std::nullopt;
}

std::optional<std::string> why_not_for_device(const CheckedModel& model, const ScenarioSpec& spec,
                                              const Engine& engine, const Device& device) {
  if (spec.needs_hardware && is_software_device(device.description)) {
    return "A software driver would take many minutes to compile its shaders.";
  }
  if (spec.settings.unified_memory &&
      (!device.integrated || backend::of_device(device.name) == backend::vulkan)) {
    return "It needs an integrated GPU, through ROCm or CUDA.";
  }
  // A user's own model is run in any case, and fails if the CPU has to take over.
  if (!model.seed || device.name == cpu_device) {
    return std::nullopt;
  }
  for (const auto& [name, tensor] : model.gguf.tensors()) {
    const Format& format = *tensor.format;
    const bool is_optional = tensor.holds_experts() ? format.is_optional_for_experts : format.is_optional;
    if (is_optional && !engine.has_kernels_for(tensor, device.name)) {
      return fmt::format("The engine is not known to have kernels for {}{} on {}.", format.name,
                         tensor.holds_experts() ? " experts" : "", device.name);
    }
  }
  return std::nullopt;
}

void add_case(std::vector<CaseGroup>& groups, const Names& devices, const ScenarioSpec& spec,
              std::optional<std::string> why_skipped) {
  why_skipped = why_skipped ? why_skipped : why_devices_cannot_run(spec.settings, devices);
  const auto shared = std::ranges::find_if(groups, [&](const CaseGroup& group) {
    const ScenarioSpec& first = group.specs.front();
    return group.devices == devices && group.why_skipped == why_skipped && first.settings == spec.settings &&
           first.runs == 1 && spec.runs == 1;
  });
  (shared != groups.end() ? *shared : groups.emplace_back(CaseGroup{devices, {}, why_skipped}))
      .specs.push_back(spec);
}

}  // namespace

bool is_selected(const Names& only, const std::string& model, const std::string& scenario) {
  const std::string id = model + "/" + scenario;
  return only.empty() ||
         std::ranges::any_of(only, [&](const std::string& glob) { return selects_case(glob, id); });
}

ModelPlan plan_cases(const CheckedModel& model, const std::vector<ScenarioSpec>& specs, const Engine& engine,
                     const std::vector<Device>& devices, const CaseChoice& choice) {
  ModelPlan plan;
  // Nobody asked for this canary by name, so the plan leaves it out if the engine declares that it lacks its
  // architecture or its format.
  const std::optional<std::string> canary_lack = model.seed ? engine.lacks(model.gguf) : std::nullopt;
  std::vector<std::pair<ScenarioSpec, std::optional<std::string>>> selected;
  for (ScenarioSpec spec : specs) {
    const auto adapted = engine.adapt(spec.with_tokens(), model.gguf);
    const auto* settings = std::get_if<Settings>(&adapted);
    std::optional<std::string> why_skipped =
        settings == nullptr ? std::optional(std::get<std::string>(adapted)) : std::nullopt;
    if (settings != nullptr) {
      spec.settings = *settings;
      why_skipped = model.why_cannot_run(spec);
      plan.golden_specs.push_back(spec);
    }
    if (canary_lack) {
      why_skipped = fmt::format("The engine lacks {}.", *canary_lack);
    }
    if (is_selected(choice.only, model.name, spec.name) &&
        (!choice.reaches_operation || choice.reaches_operation(spec.settings))) {
      selected.emplace_back(spec, why_skipped);
    }
  }
  Names gpus;
  for (const Device& device : devices) {
    for (const auto& [spec, why_skipped] : selected) {
      if (!spec.settings.splits()) {
        add_case(plan.groups, {device.name}, spec,
                 why_skipped ? why_skipped : why_not_for_device(model, spec, engine, device));
      }
    }
    if (device.name != cpu_device) {
      gpus.push_back(device.name);
    }
  }
  for (const auto& [spec, why_skipped] : selected) {
    if (spec.settings.splits()) {
      Names used = gpus.empty() ? Names{devices.front().name} : gpus;
      if (spec.settings.placement == Placement::tensor_split && !why_skipped) {
        used.resize(std::min(used.size(), model.most_gpus_in_tensor_split()));
      }
      const Device& first = *std::ranges::find(devices, used.front(), &Device::name);
      add_case(plan.groups, used, spec,
               why_skipped ? why_skipped : why_not_for_device(model, spec, engine, first));
    }
  }
  return plan;
}

}  // namespace gfxcheck
