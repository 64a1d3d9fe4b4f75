#include "engine/builtin/cpu/row_operations.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/builtin/cpu/rounding.hpp"
#include "support/parallel.hpp"

namespace gfxcheck::cpu {

void for_each_row(size_t rows, const std::function<void(size_t)>& work) {
  constexpr size_t rows_per_task = 16;
  parallel_for((rows + rows_per_task - 1) / rows_per_task, [&](size_t task) {
    for (size_t row = task * rows_per_task; row < std::min(rows, (task + 1) * rows_per_task); ++row) {
      work(row);
    }
  });
}

void add_scaled(std::span<const float> input, float scale, std::span<float> sum) {
  for (size_t i = 0; i < sum.size(); ++i) {
    sum[i] += scale * input[i];
  }
}

void mean_of_runs(std::span<const float> input, std::span<float> mean) {
  std::ranges::fill(mean, 0.0F);
  for (size_t first = 0; first < input.size(); first += mean.size()) {
    add_scaled(input.subspan(first), static_cast<float>(mean.size()) / static_cast<float>(input.size()),
               mean);
  }
}

void rms_norm(std::span<const float> input, size_t size, std::span<const float> weight, float epsilon,
              std::span<float> output) {
  for (size_t first = 0; first < input.size(); first += size) {
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (size_t i = 0; i < size; ++i) {
      squares += static_cast<double>(input[first + i]) * input[first + i];
    }
    const auto scale = static_cast<float>(1 / std::sqrt(squares / static_cast<double>(size) + epsilon));
    const std::span<const float> own_weight = weight.subspan(first % weight.size(), size);
    for (size_t i = 0; i < size; ++i) {
      output[first + i] = input[first + i] * scale * own_weight[i];
    }
  }
}

void layer_norm(std::span<const float> input, std::span<const float> weight, std::span<const float> bias,
                float epsilon, std::span<float> output) {
  const double mean = std::reduce(input.begin(), input.end(), 0.0) / static_cast<double>(input.size());
  std::ranges::transform(input, output.begin(),
                         [&](float value) { return static_cast<float>(value - mean); });
  rms_norm(output, output.size(), weight, epsilon, output);
  add_scaled(bias, 1, output);
}

void apply_gate(op::Gate::Function function, std::span<const float> gates, std::span<float> values) {
  using enum op::Gate::Function;
  const size_t run = values.size() / gates.size();
  for (size_t i = 0; i < gates.size(); ++i) {
    const float gate = gates[i];
    const float factor = (function == sigmoid ? 1 : gate) * (function == identity ? 1 : cpu::sigmoid(gate));
    for (float& value : values.subspan(i * run, run)) {
      value *= factor;
    }
  }
}

GFXCHECK_VECTORISED void apply_glu(Activation activation, std::span<float> gate, std::span<const float> up) {
  switch (activation) {
    case Activation::swiglu:
      for (size_t i = 0; i < gate.size(); ++i) {
        gate[i] *= sigmoid(gate[i]) * up[i];
      }
      break;
    case Activation::geglu:
      for (size_t i = 0; i < gate.size(); ++i) {
        gate[i] *= gelu_factor(gate[i]) * up[i];
      }
      break;
    case Activation::reglu:
      for (size_t i = 0; i < gate.size(); ++i) {
        gate[i] = std::max(gate[i], 0.0F) * up[i];
      }
      break;
    case Activation::clamped_swiglu:
      for (size_t i = 0; i < gate.size(); ++i) {
        const float limited = std::min(gate[i], 7.0F);
        gate[i] = limited * sigmoid(1.702F * limited) * (std::min(std::max(up[i], -7.0F), 7.0F) + 1);
      }
      break;
  }
}

void rotate(const op::Rope& rope, std::span<const int> positions, Random* angle_noise,
            std::span<float> heads) {
  const size_t pairs = rope.frequencies.size();
  const bool adjacent = rope.pairing == RopePairing::adjacent;
  for (size_t pair = 0; pair < pairs; ++pair) {
    const double error = angle_noise != nullptr ? angle_error * angle_noise->bell() : 0;
    const double angle = positions[pair % positions.size()] * rope.frequencies[pair] * (1 + error);
    const float cosine = rope.magnitude * static_cast<float>(std::cos(angle));
    const float sine = rope.magnitude * static_cast<float>(std::sin(angle));
    for (size_t head = 0; head < heads.size(); head += rope.head_size) {
      float& first = heads[head + (adjacent ? 2 * pair : pair)];
      float& second = heads[head + (adjacent ? 2 * pair + 1 : pair + pairs)];
      const float rotated_first = first * cosine - second * sine;
      second = first * sine + second * cosine;
      first = rotated_first;
    }
  }
}

// NOLINTBEGIN(modernize-loop-convert): OpenMP wants an index.
GFXCHECK_VECTORISED void softmax(std::span<float> scores, float sink) {
  float highest = sink;
#pragma omp simd reduction(max : highest)
  for (size_t i = 0; i < scores.size(); ++i) {
    highest = scores[i] > highest ? scores[i] : highest;
  }
  float total = exponential(sink - highest);
#pragma omp simd reduction(+ : total)
  for (size_t i = 0; i < scores.size(); ++i) {
    scores[i] = exponential(scores[i] - highest);
    total += scores[i];
  }
  const float scale = 1 / total;
  for (float& score : scores) {
    // Shares this small change nothing, and their products would be slow subnormals.
    score = score < 0x1p-60F ? 0 : score * scale;
  }
}
// NOLINTEND(modernize-loop-convert)

}  // namespace gfxcheck::cpu
