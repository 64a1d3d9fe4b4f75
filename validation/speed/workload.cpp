#include "validation/speed/workload.hpp"

#include <algorithm>
#include <climits>

#include "host/runtime.hpp"

namespace gfxcheck {
namespace {

bool is_software(const Device& device) {
  return is_software_device(device.description);
}

}  // namespace

std::string phase_of(const Rate& rate) {
  return rate.depth == 0 ? rate.phase : fmt::format("{}-at-{}", rate.phase, rate.depth);
}

std::vector<Rate> Workload::rates() const {
  std::vector<Rate> all;
  for (const int depth : depths) {
    all.push_back({"prompt", depth, prompt});
    all.push_back({"decode", depth, decode});
  }
  return all;
}

ScenarioSpec Workload::spec(const Settings& settings) const {
  ScenarioSpec spec{speed_scenario, settings};
  int cached = 0;
  for (const int depth : depths) {
    if (cached > depth) {
      spec.steps.push_back({.clear = true});
      cached = 0;
    }
    if (cached < depth) {
      spec.steps.push_back({.phase = "context", .tokens = {depth - cached}, .logits = 1});
    }
    spec.steps.push_back({.phase = phase_of({"prompt", depth}), .tokens = {prompt}, .logits = 1});
    spec.steps.push_back({.phase = phase_of({"decode", depth}), .tokens = {1}, .times = decode});
    cached = depth + prompt + decode;
  }
  return spec;
}

std::vector<std::string> speed_models(const std::vector<Device>& devices) {
  // A software driver would take hours over the large ones.
  if (std::ranges::all_of(devices, is_software)) {
    return {"small-dense", "small-moe"};
  }
  return {"large-dense", "large-moe"};
}

Workload choose_workload(const Gguf& model, const std::vector<Device>& devices, std::vector<int> depths,
                         bool compares) {
  const bool on_processor = std::ranges::all_of(
      devices, [](const Device& device) { return device.name == cpu_device || is_software(device); });
  Workload workload{{0}, 512, 64};
  workload = on_processor ? workload.brief() : workload;
  const int context = model.dimension("context_length").value_or(INT_MAX);
  workload.decode = std::clamp(context / 4, 1, workload.decode);
  workload.prompt = std::clamp(context / 2, 1, workload.prompt);
  if (depths.empty()) {
    depths = compares ? std::vector{0, 2 * workload.prompt, 8 * workload.prompt} : std::vector{0};
    std::erase_if(
        depths, [&](int depth) { return depth != 0 && depth + workload.prompt + workload.decode > context; });
  }
  std::ranges::sort(depths);
  workload.depths.assign(depths.begin(), std::ranges::unique(depths).begin());
  return workload;
}

Settings speed_settings(const Engine& engine, const Gguf& model, const Workload& workload) {
  for (const Settings& wanted : {Settings{.micro_batch = 512, .flash_attention = true},
                                 Settings{.micro_batch = 512}, Settings{.flash_attention = true}}) {
    if (std::holds_alternative<Settings>(engine.adapt(workload.spec(wanted).with_tokens(), model))) {
      return wanted;
    }
  }
  return {};
}

uint64_t bytes_read_per_token(const Gguf& model) {
  const uint64_t experts = std::max(1, model.dimension("expert_count").value_or(1));
  const uint64_t active = std::max(1, model.dimension("expert_used_count").value_or(1));
  uint64_t bytes = 0;
  for (const auto& [name, tensor] : model.tensors()) {
    if (name != "token_embd.weight" || model.find_tensor("output.weight") == nullptr) {
      bytes += tensor.holds_experts() ? tensor.data.size() / experts * active : tensor.data.size();
    }
  }
  return bytes;
}

}  // namespace gfxcheck
