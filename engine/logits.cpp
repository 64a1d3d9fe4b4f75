#include "engine/logits.hpp"

#include <algorithm>
#include <cmath>

#include "engine/exponential.hpp"
#include "support/parallel.hpp"

namespace gfxcheck {

// NOLINTBEGIN(modernize-loop-convert): OpenMP wants an index.
GFXCHECK_VECTORISED float log_normaliser(std::span<const float> logits) {
  float highest = logits.front();
  float poison = 0;
#pragma omp simd reduction(max : highest) reduction(+ : poison)
  for (size_t i = 0; i < logits.size(); ++i) {
    highest = highest > logits[i] ? highest : logits[i];
    poison += logits[i] * 0;  // NaN for an infinity too.
  }
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < logits.size(); ++i) {
    sum += exponential(logits[i] - highest);
  }
  return highest + static_cast<float>(std::log(sum)) + poison;
}
// NOLINTEND(modernize-loop-convert)

Likely most_likely(std::span<const float> logits) {
  const auto highest = std::ranges::max_element(logits);
  return {static_cast<Token>(highest - logits.begin()), *highest - log_normaliser(logits)};
}

}  // namespace gfxcheck
