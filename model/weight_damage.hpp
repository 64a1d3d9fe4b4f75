#pragma once

#include "model/gguf.hpp"

namespace gfxcheck {

// What a broken download or disk leaves in a model's file. Each list names tensors, in their order in the
// file.
struct WeightDamage {
  std::vector<std::string> with_zeros;
  std::vector<std::string> not_finite;
  // Finite, but far beyond any trained weight.
  std::vector<std::string> too_large;
};

// Reads every tensor whose format we know.
WeightDamage find_weight_damage(const Gguf& model);

}  // namespace gfxcheck
