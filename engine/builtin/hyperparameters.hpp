#pragma once

#include <string>
#include <vector>

#include "model/architecture.hpp"
#include "model/gguf.hpp"

namespace gfxcheck {

struct RopeScaling {
  enum class Kind { linear, yarn };
  Kind kind = Kind::linear;
  double factor = 1;
  double original_context = 0;
  double fast_turns = 32;
  double slow_turns = 1;
};

struct Hyperparameters {
  size_t layers = 0;
  size_t width = 0;
  size_t heads = 0;
  size_t kv_heads = 0;
  size_t head_size = 0;
  size_t rotated_size = 0;
  size_t inner_width = 0;
  size_t experts = 0;
  size_t active_experts = 0;
  size_t vocabulary = 0;
  size_t window = 0;
  float norm_epsilon = 0;
  float logit_cap = 0;
  double rope_base = 0;
  double windowed_rope_base = 0;
  RopeScaling rope_scaling;
};

// Adds to `obstacles` whatever is missing, out of range or unknown. A key that we don't know may
// change what llama.cpp computes, and a golden that ignored it would raise a false alarm.
Hyperparameters read_hyperparameters(const Gguf& model, const Architecture& architecture,
                                     std::vector<std::string>& obstacles);

}  // namespace gfxcheck
