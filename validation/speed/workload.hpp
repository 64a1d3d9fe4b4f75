#pragma once

#include "report/speed.hpp"
#include "validation/case_plan.hpp"

namespace gfxcheck {

// At each depth, a prompt and then some decoding.
struct Workload {
  std::vector<int> depths;
  int prompt = 0;
  int decode = 0;

  // With no figures yet.
  std::vector<Rate> rates() const;
  ScenarioSpec spec(const Settings& settings) const;
  // Short enough for a CPU.
  Workload brief() const { return {{depths.front()}, std::min(prompt, 64), std::min(decode, 8)}; }
};

// The name under which a rate's rows are judged.
std::string phase_of(const Rate& rate);

// The generated models to time on those devices.
std::vector<std::string> speed_models(const std::vector<Device>& devices);

// With no `depths`, several are chosen for a comparison, and else only 0. It fits the model's context.
Workload choose_workload(const Gguf& model, const std::vector<Device>& devices, std::vector<int> depths,
                         bool compares);

// Flash attention and micro-batches of 512, unless the user's flags say otherwise.
Settings speed_settings(const Engine& engine, const Gguf& model, const Workload& workload);

// All the weights but the embeddings and the idle experts.
uint64_t bytes_read_per_token(const Gguf& model);

}  // namespace gfxcheck
