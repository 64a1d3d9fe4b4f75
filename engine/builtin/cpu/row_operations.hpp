#pragma once

#include <cmath>
#include <functional>
#include <span>

#include "engine/exponential.hpp"
#include "model/graph.hpp"
#include "support/random.hpp"

// The operations that work on one token's row at a time.
namespace gfxcheck::cpu {

inline float sigmoid(float x) {
  return 1 / (1 + exponential(-x));
}

inline float softplus(float x) {
  return x > 20 ? x : std::log1p(std::exp(x));
}

// Its tanh form, since (1 + tanh(x)) / 2 = sigmoid(2x).
inline float gelu_factor(float x) {
  return sigmoid(1.59576912F * x * (1 + 0.044715F * x * x));
}

// In parallel, a few rows to a task.
void for_each_row(size_t rows, const std::function<void(size_t)>& work);

void add_scaled(std::span<const float> input, float scale, std::span<float> sum);
// `input` is several runs of the size of `mean`.
void mean_of_runs(std::span<const float> input, std::span<float> mean);
// Over each run of `size` values. The weight repeats, and has a whole number of runs.
void rms_norm(std::span<const float> input, size_t size, std::span<const float> weight, float epsilon,
              std::span<float> output);
void layer_norm(std::span<const float> input, std::span<const float> weight, std::span<const float> bias,
                float epsilon, std::span<float> output);
void apply_glu(Activation activation, std::span<float> gate, std::span<const float> up);

void apply_gate(op::Gate::Function function, std::span<const float> gates, std::span<float> values);

// The pairs turn by each of the `positions` in turn. With `angle_noise`, the angles are only as good as a
// GPU's.
void rotate(const op::Rope& rope, std::span<const int> positions, Random* angle_noise,
            std::span<float> heads);

// `sink` is one more score that takes its share but has no output. It may be minus infinity.
void softmax(std::span<float> scores, float sink);

}  // namespace gfxcheck::cpu
