#pragma once

#include <span>

#include "model/token.hpp"

namespace gfxcheck {

struct Likely {
  Token token = 0;
  float log_probability = 0;
};

// log(sum(exp(logit))). Subtracting it turns logits into log-probabilities.
// It is not finite if any logit is not.
float log_normaliser(std::span<const float> logits);

Likely most_likely(std::span<const float> logits);

}  // namespace gfxcheck
