// How the reference computes each operation of a graph, and which rounding it allows there.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/builtin/cpu/cpu_backend.hpp"
#include "engine/builtin/cpu/key_selection.hpp"
#include "engine/builtin/cpu/matmul.hpp"
#include "engine/builtin/cpu/ngrams.hpp"
#include "engine/builtin/cpu/patches.hpp"
#include "engine/builtin/cpu/recurrence.hpp"
#include "engine/builtin/cpu/row_operations.hpp"

namespace gfxcheck {

using namespace cpu;

std::optional<Noise> CpuBackend::next_noise() {
  return arithmetic_.rounded_for ? std::optional(noise_.next()) : std::nullopt;
}

void CpuBackend::execute(const op::Embed& embed) {
  Matrix& output = at(embed.output);
  if (is_in_picture()) {
    output = picture_;
    return;
  }
  output.reshape(piece_.tokens.size(), embed.table->columns());
  for (size_t row = 0; row < output.rows(); ++row) {
    look_up(embed, piece_.tokens[row], output.row(row));
  }
}

void CpuBackend::execute(const op::EmbedPatches& embed) {
  embed_patches(embed, next_noise(), at(Slot::residual));
}

void CpuBackend::execute(const op::MergePatches& merge) {
  merge_patches(merge, at(merge.input), at(merge.output));
}

void CpuBackend::execute(const op::LayerNorm& norm) {
  const std::vector<float> weight = norm.weight->decode();
  const std::vector<float> bias = norm.bias->decode();
  const Matrix& input = at(norm.input);
  Matrix& output = at(norm.output);
  output.reshape(input.rows(), input.columns());
  for_each_row(input.rows(),
               [&](size_t row) { layer_norm(input.row(row), weight, bias, norm.epsilon, output.row(row)); });
}

void CpuBackend::execute(const op::TransposedMatMul& matmul) {
  const Tensor& stored = *matmul.weight;
  const std::vector<float> values = stored.decode();
  std::vector<float> transposed(values.size());
  for (size_t index = 0; index < values.size(); ++index) {
    transposed[index % stored.columns() * stored.rows() + index / stored.columns()] = values[index];
  }
  const Tensor weight{stored.name,
                      {stored.rows(), stored.columns(), 1, 1},
                      find_format("F32"),
                      std::as_bytes(std::span(transposed))};
  apply_linear({&weight, nullptr}, at(matmul.input), next_noise(), at(matmul.output));
}

void CpuBackend::execute(const op::Gelu& gelu) {
  for_each_row(at(gelu.values).rows(), [&](size_t row) {
    for (float& value : at(gelu.values).row(row)) {
      value *= gelu_factor(value);
    }
  });
}

void CpuBackend::execute(const op::EmbedNgrams& embed) {
  Tokens& tokens = caches_[piece_.sequence].tokens;
  tokens.resize(piece_.position);
  tokens.insert(tokens.end(), piece_.tokens.begin(), piece_.tokens.end());
  Matrix& output = at(embed.output);
  output.reshape(piece_.tokens.size(), embed.first_rows.size() * embed.table->columns());
  for (size_t row = 0; row < output.rows(); ++row) {
    look_up_ngrams(embed, std::span(tokens).first(piece_.position + row + 1), output.row(row));
  }
}

void CpuBackend::execute(const op::Repeat& repeat) {
  const Matrix& input = at(repeat.input);
  Matrix output;
  output.reshape(input.rows(), input.columns() * repeat.times);
  for_each_row(input.rows(), [&](size_t row) {
    for (size_t time = 0; time < repeat.times; ++time) {
      std::ranges::copy(input.row(row), &output.row(row)[time * input.columns()]);
    }
  });
  at(repeat.output) = std::move(output);
}

void CpuBackend::execute(const op::MeanOfRuns& mean) {
  const Matrix& input = at(mean.input);
  at(mean.output).reshape(input.rows(), input.columns() / mean.runs);
  for_each_row(input.rows(), [&](size_t row) { mean_of_runs(input.row(row), at(mean.output).row(row)); });
}

void CpuBackend::execute(const op::Agreement& agreement) {
  Matrix& output = at(agreement.output);
  output.reshape(at(agreement.left).rows(), at(agreement.left).columns() / agreement.size);
  for_each_row(output.rows(), [&](size_t row) {
    for (size_t run = 0; run < output.columns(); ++run) {
      const auto left = at(agreement.left).row(row).subspan(run * agreement.size, agreement.size);
      const auto right = at(agreement.right).row(row).subspan(run * agreement.size, agreement.size);
      const float product = std::inner_product(left.begin(), left.end(), right.begin(), 0.0F) /
                            std::sqrt(static_cast<float>(agreement.size));
      output.row(row)[run] = std::copysign(std::sqrt(std::abs(product)), product);
    }
  });
}

void CpuBackend::execute(const op::SelectKeys& select) {
  Matrix& keys = at(Slot::index_key);
  if (arithmetic_.rounded_for) {
    for_each_row(keys.rows(), [&](size_t row) { round_to_cache(keys.row(row), *arithmetic_.rounded_for); });
  }
  std::vector<float>& cache = caches_[piece_.sequence].layers[select.layer].index_keys;
  store_in_cache(keys, piece_.position, cache);
  selection_ = select_keys(select, at(Slot::index_query),
                           select.weighs_heads ? &at(Slot::index_weights) : nullptr, piece_.position, cache);
}

void CpuBackend::execute(const op::RmsNorm& norm) {
  const std::vector<float> weight =
      norm.weight != nullptr ? norm.weight->decode() : std::vector<float>(norm.size, 1);
  const Matrix& input = at(norm.input);
  Matrix& output = at(norm.output);
  output.reshape(input.rows(), input.columns());
  for_each_row(input.rows(), [&](size_t row) {
    rms_norm(input.row(row), norm.size, weight, norm.epsilon, output.row(row));
  });
}

void CpuBackend::execute(const op::MatMul& matmul) {
  apply_linear({matmul.weight, matmul.bias}, at(matmul.input), next_noise(), at(matmul.output));
}

void CpuBackend::execute(const op::HeadMatMul& matmul) {
  const Tensor& weights = *matmul.weights;
  const Matrix& input = at(matmul.input);
  Matrix& output = at(matmul.output);
  output.reshape(input.rows(), weights.rows() * weights.shape[2]);
  Matrix inputs;
  Matrix products;
  inputs.reshape(input.rows(), weights.columns());
  for (size_t head = 0; head < weights.shape[2]; ++head) {
    for (size_t row = 0; row < input.rows(); ++row) {
      std::ranges::copy(input.row(row).subspan(head * weights.columns(), weights.columns()),
                        inputs.row(row).begin());
    }
    apply_linear({&weights, nullptr, head}, inputs, next_noise(), products);
    for (size_t row = 0; row < input.rows(); ++row) {
      std::ranges::copy(products.row(row), &output.row(row)[head * weights.rows()]);
    }
  }
}

void CpuBackend::execute(const op::Slice& slice) {
  const Matrix& input = at(slice.input);
  const size_t runs = input.columns() / slice.stride;
  Matrix& output = at(slice.output);
  output.reshape(input.rows(), runs * slice.size);
  for_each_row(input.rows(), [&](size_t row) {
    for (size_t run = 0; run < runs; ++run) {
      std::ranges::copy(input.row(row).subspan(run * slice.stride + slice.first, slice.size),
                        &output.row(row)[run * slice.size]);
    }
  });
}

void CpuBackend::execute(const op::JoinHeads& join) {
  Matrix& output = at(join.output);
  output.reshape(at(join.left).rows(), at(join.left).columns() + at(join.right).columns());
  for_each_row(output.rows(), [&](size_t row) {
    auto next = output.row(row).begin();
    for (size_t head = 0; head < join.heads; ++head) {
      for (const Slot side : {join.left, join.right}) {
        const size_t size = at(side).columns() / join.heads;
        next = std::ranges::copy(at(side).row(row).subspan(head * size, size), next).out;
      }
    }
  });
}

void CpuBackend::execute(const op::Rope& rope) {
  Matrix& values = at(rope.values);
  const std::optional<Noise> noise = next_noise();
  for_each_row(values.rows(), [&](size_t row) {
    Random random = noise ? noise->for_row(row) : Random(0);
    rotate(rope, rope_positions(rope, row), noise ? &random : nullptr, values.row(row));
  });
}

void CpuBackend::execute(op::Attention attention) {
  if (is_in_picture()) {
    attention.sees_ahead = graph_->vision->layout == VisionEncoder::Layout::sequence;
  }
  Matrix& queries = at(Slot::query);
  if (const std::optional<Noise> noise = next_noise()) {
    const KvType type = *arithmetic_.rounded_for;
    for_each_row(queries.rows(), [&](size_t row) {
      if (!attention.shares_cache) {
        round_to_cache(at(Slot::key).row(row), type);
        round_to_cache(at(Slot::value).row(row), type);
      }
      // Against a quantised cache, queries are rounded to 8 bits.
      round_to_cache(queries.row(row), std::min(type, KvType::q8_0));
      // An error in the query stands for the same error in the sums that make its scores.
      Random random = noise->for_row(row);
      add_half_sum_error(queries.row(row), static_cast<float>(attention.head_size), random);
    });
  }
  SequenceCache& cache = caches_[piece_.sequence];
  if (!attention.shares_cache) {
    store_in_cache(at(Slot::key), piece_.position, cache.layers[attention.layer].keys);
    store_in_cache(at(Slot::value), piece_.position, cache.layers[attention.layer].values);
  }
  at(attention.output).reshape(queries.rows(), attention.heads * attention.value_size);
  attend(attention, queries, piece_.position, cache, selection_, next_noise(), at(attention.output));
}

LayerCache& CpuBackend::recurrent_layer(size_t layer) {
  SequenceCache& cache = caches_[piece_.sequence];
  if (piece_.position != cache.length) {
    throw trouble("the built-in engine was asked to take a recurrent state back. Report this as a bug.");
  }
  return cache.layers[layer];
}

void CpuBackend::add_chunk_error(Slot sums, size_t terms) {
  if (const std::optional<Noise> noise = next_noise()) {
    for_each_row(at(sums).rows(), [&](size_t row) {
      Random random = noise->for_row(row);
      add_half_sum_error(at(sums).row(row), static_cast<float>(terms), random);
    });
  }
}

void CpuBackend::execute(const op::ShortConvolution& convolution) {
  LayerCache& layer = recurrent_layer(convolution.layer);
  convolve(convolution, convolution.dilation > 1 ? layer.recent_dilated_inputs : layer.recent_inputs,
           at(convolution.values));
}

void CpuBackend::execute(const op::GatedDeltaNet& net) {
  apply_delta_rule(net, {at(net.input), at(net.step)}, at(net.beta), recurrent_layer(net.layer).state,
                   at(net.output));
  add_chunk_error(net.output, net.head_size);
}

void CpuBackend::execute(const op::SelectiveScan& scan) {
  apply_scan(scan, {at(scan.input), at(scan.step)}, recurrent_layer(scan.layer).state, at(scan.output));
  add_chunk_error(scan.output, scan.state_size);
}

void CpuBackend::execute(const op::LinearAttention& attention) {
  attend_linearly(attention, at(attention.input), recurrent_layer(attention.layer).state,
                  at(attention.output));
  add_chunk_error(attention.output, attention.head_size);
}

void CpuBackend::execute(const op::Gate& gate) {
  for_each_row(at(gate.values).rows(), [&](size_t row) {
    apply_gate(gate.function, at(gate.gates).row(row), at(gate.values).row(row));
  });
}

void CpuBackend::execute(const op::SquaredRelu& relu) {
  for_each_row(at(relu.values).rows(), [&](size_t row) {
    for (float& value : at(relu.values).row(row)) {
      value = value < 0 ? 0 : value * value;
    }
  });
}

void CpuBackend::execute(const op::Xielu& xielu) {
  const float above = cpu::softplus(xielu.positive_alpha);
  const float below = xielu.beta + cpu::softplus(xielu.negative_alpha);
  for_each_row(at(xielu.values).rows(), [&](size_t row) {
    for (float& x : at(xielu.values).row(row)) {
      x = xielu.beta * x + (x > 0 ? above * x * x : below * (std::expm1(std::min(x, xielu.epsilon)) - x));
    }
  });
}

void CpuBackend::execute(const op::Scale& scale) {
  const float factor = scale.factor * (scale.weight != nullptr ? scale.weight->decode().front() : 1);
  for_each_row(at(scale.values).rows(), [&](size_t row) {
    for (float& value : at(scale.values).row(row)) {
      value *= factor;
    }
  });
}

void CpuBackend::execute(const op::Glu& glu) {
  for_each_row(at(Slot::gate).rows(), [&](size_t row) {
    const std::span<float> gate = at(Slot::gate).row(row);
    const std::span<float> up = at(Slot::up).row(row);
    for (size_t i = 0; glu.limit > 0 && i < gate.size(); ++i) {
      gate[i] = std::min(gate[i], glu.limit);
      up[i] = std::clamp(up[i], -glu.limit, glu.limit);
    }
    apply_glu(glu.activation, gate, up);
  });
}

void CpuBackend::execute(const op::Route& route) {
  routing_ = cpu::route(at(Slot::router), route, arithmetic_.overturned_lead);
  narrowest_router_lead_ = std::min(narrowest_router_lead_, routing_.narrowest_lead);
}

void CpuBackend::execute(const op::ExpertMatMul& matmul) {
  apply_experts(matmul, routing_, at(matmul.input), next_noise(), at(matmul.output));
}

void CpuBackend::execute(const op::Mix& mix) {
  mix_experts(routing_, at(Slot::expert_outputs), at(mix.output));
}

void CpuBackend::execute(const op::Add& add) {
  for_each_row(at(add.sum).rows(),
               [&](size_t row) { add_scaled(at(add.input).row(row), 1, at(add.sum).row(row)); });
}

void CpuBackend::execute(const op::KeepOutputs& keep) {
  Matrix& values = at(keep.values);
  const size_t dropped = values.rows() - piece_.outputs;
  for (size_t row = dropped; dropped != 0 && row < values.rows(); ++row) {
    std::ranges::copy(values.row(row), values.row(row - dropped).begin());
  }
  values.reshape(piece_.outputs, values.columns());
}

void CpuBackend::execute(const op::SoftCap& soft_cap) {
  for_each_row(at(soft_cap.values).rows(), [&](size_t row) {
    for (float& value : at(soft_cap.values).row(row)) {
      value = soft_cap.cap * std::tanh(value / soft_cap.cap);
    }
  });
}

}  // namespace gfxcheck
