#include "engine/builtin/cpu/recurrence.hpp"

#include <algorithm>
#include <cmath>

#include "engine/builtin/cpu/row_operations.hpp"
#include "support/parallel.hpp"

namespace gfxcheck::cpu {
namespace {

// NOLINTBEGIN(modernize-loop-convert): OpenMP wants an index.
inline float dot(std::span<const float> left, std::span<const float> right) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < left.size(); ++i) {
    sum += left[i] * right[i];
  }
  return sum;
}
// NOLINTEND(modernize-loop-convert)

// memory = decay * memory + amount * key. Returns what `query` then reads from it.
GFXCHECK_VECTORISED float write_and_read(std::span<float> memory, float decay, float amount,
                                         std::span<const float> key, std::span<const float> query) {
  for (size_t i = 0; i < memory.size(); ++i) {
    memory[i] = decay * memory[i] + amount * key[i];
  }
  return dot(memory, query);
}

}  // namespace

void convolve(const op::ShortConvolution& convolution, std::vector<float>& recent_inputs, Matrix& values) {
  const size_t tap_count = convolution.taps->columns();
  const size_t channels = values.columns();
  const std::vector<float> taps = convolution.taps->decode();
  const std::vector<float> biases =
      convolution.bias != nullptr ? convolution.bias->decode() : std::vector<float>(channels);
  std::vector<float> inputs = std::move(recent_inputs);
  inputs.resize((tap_count - 1) * convolution.dilation * channels);
  for (size_t row = 0; row < values.rows(); ++row) {
    inputs.insert(inputs.end(), values.row(row).begin(), values.row(row).end());
  }
  for_each_row(values.rows(), [&](size_t row) {
    for (size_t channel = 0; channel < channels; ++channel) {
      float sum = biases[channel];
      for (size_t tap = 0; tap < tap_count; ++tap) {
        sum +=
            taps[channel * tap_count + tap] * inputs[(row + tap * convolution.dilation) * channels + channel];
      }
      values.row(row)[channel] = convolution.ends_in_silu ? sum * sigmoid(sum) : sum;
    }
  });
  recent_inputs.assign(inputs.begin() + static_cast<ptrdiff_t>(values.rows() * channels), inputs.end());
}

void apply_delta_rule(const op::GatedDeltaNet& net, const RecurrentInput& input, const Matrix& betas,
                      std::vector<float>& state, Matrix& output) {
  const size_t size = net.head_size;
  const std::vector<float> step_biases = net.step_biases->decode();
  const std::vector<float> decay_rates = net.decay_rates->decode();
  state.resize(net.value_heads * size * size);
  output.reshape(input.values.rows(), net.value_heads * size);
  parallel_for(net.value_heads, [&](size_t head) {
    const size_t key_head =
        net.sharing == HeadSharing::tiled ? head % net.key_heads : head / (net.value_heads / net.key_heads);
    for (size_t token = 0; token < output.rows(); ++token) {
      const auto head_at = [&](size_t index) { return input.values.row(token).subspan(index * size, size); };
      const std::span<const float> query = head_at(key_head);
      const std::span<const float> key = head_at(net.key_heads + key_head);
      const std::span<const float> value = head_at(2 * net.key_heads + head);
      // Keys and queries count as if their length were 1.
      const float key_scale = 1 / std::sqrt(dot(key, key) + net.epsilon);
      const float query_scale = 1 / std::sqrt((dot(query, query) + net.epsilon) * static_cast<float>(size));
      const float decay =
          std::exp(decay_rates[head] * softplus(input.steps.row(token)[head] + step_biases[head]));
      const float beta = sigmoid(betas.row(token)[head]);
      for (size_t column = 0; column < size; ++column) {
        const std::span<float> memory = std::span(state).subspan((head * size + column) * size, size);
        const float correction = beta * (value[column] - decay * key_scale * dot(memory, key));
        output.row(token)[head * size + column] =
            query_scale * write_and_read(memory, decay, correction * key_scale, key, query);
      }
    }
  });
}

void apply_scan(const op::SelectiveScan& scan, const RecurrentInput& input, std::vector<float>& state,
                Matrix& output) {
  const size_t size = scan.state_size;
  const size_t inner = scan.heads * scan.head_size;
  const std::vector<float> step_biases = scan.step_biases->decode();
  const std::vector<float> decay_rates = scan.decay_rates->decode();
  const std::vector<float> skips = scan.skips->decode();
  state.resize(inner * size);
  output.reshape(input.values.rows(), inner);
  parallel_for(scan.heads, [&](size_t head) {
    const size_t group = head / (scan.heads / scan.groups);
    for (size_t token = 0; token < output.rows(); ++token) {
      const std::span<const float> row = input.values.row(token);
      const std::span<const float> b = row.subspan(inner + group * size, size);
      const std::span<const float> c = row.subspan(inner + (scan.groups + group) * size, size);
      const float step = softplus(input.steps.row(token)[head] + step_biases[head]);
      const float decay = std::exp(decay_rates[head] * step);
      for (size_t column = head * scan.head_size; column < (head + 1) * scan.head_size; ++column) {
        output.row(token)[column] =
            write_and_read(std::span(state).subspan(column * size, size), decay, step * row[column], b, c) +
            skips[head] * row[column];
      }
    }
  });
}

void attend_linearly(const op::LinearAttention& attention, const Matrix& input, std::vector<float>& state,
                     Matrix& output) {
  const size_t size = attention.head_size;
  const size_t heads = attention.decays.size();
  state.resize(heads * size * size);
  output.reshape(input.rows(), heads * size);
  parallel_for(heads, [&](size_t head) {
    for (size_t token = 0; token < output.rows(); ++token) {
      const auto part = [&](size_t index) {
        return input.row(token).subspan((3 * head + index) * size, size);
      };
      for (size_t column = 0; column < size; ++column) {
        output.row(token)[head * size + column] =
            write_and_read(std::span(state).subspan((head * size + column) * size, size),
                           attention.decays[head], part(2)[column], part(1), part(0));
      }
    }
  });
}

}  // namespace gfxcheck::cpu
