#include "engine/builtin/cpu/cpu_backend.hpp"

#include <algorithm>
#include <cmath>

#include "engine/builtin/cpu/matmul.hpp"
#include "engine/builtin/cpu/row_operations.hpp"

namespace gfxcheck {
namespace {

// Enough to hide the cost of decoding weights, and at most 0.5 GB of logits at 262,144 tokens.
constexpr int tokens_per_piece = 512;

}  // namespace

using namespace cpu;

void CpuBackend::decode(const std::vector<Segment>& segments, const RowHandler& on_row) {
  for (const Segment& segment : segments) {
    SequenceCache& cache = caches_[segment.sequence];
    cache.layers.resize(graph_->layers);
    for (step::Forget& hole : cache.holes) {
      hole.end = std::min(hole.end, segment.position);
    }
    std::erase_if(cache.holes, [](const step::Forget& hole) { return hole.end <= hole.first; });

    for (int first = segment.position; first < segment.end(); first += tokens_per_piece) {
      const int end = std::min(segment.end(), first + tokens_per_piece);
      piece_ = segment.part(first, end);
      for (const Operation& operation : graph_->operations) {
        std::visit([this](const auto& typed) { execute(typed); }, operation);
      }
      for (int row = 0; row < piece_.outputs; ++row) {
        on_row(segment.sequence, end - piece_.outputs + row, at(Slot::logits).row(row));
      }
    }
  }
}

void CpuBackend::forget(const step::Forget& range) {
  caches_[range.sequence].holes.push_back(range);
}

std::optional<Noise> CpuBackend::next_noise() {
  return arithmetic_.rounded_for ? std::optional(noise_.next()) : std::nullopt;
}

void CpuBackend::execute(const op::Embed& embed) {
  Matrix& output = at(embed.output);
  output.reshape(piece_.tokens.size(), embed.table->columns());
  for (size_t row = 0; row < output.rows(); ++row) {
    look_up(embed, piece_.tokens[row], output.row(row));
  }
}

void CpuBackend::execute(const op::RmsNorm& norm) {
  const std::vector<float> weight = norm.weight->decode();
  const Matrix& input = at(norm.input);
  Matrix& output = at(norm.output);
  output.reshape(input.rows(), input.columns());
  for_each_row(input.rows(),
               [&](size_t row) { rms_norm(input.row(row), weight, norm.epsilon, output.row(row)); });
}

void CpuBackend::execute(const op::MatMul& matmul) {
  apply_linear({matmul.weight, matmul.bias}, at(matmul.input), next_noise(), at(matmul.output));
}

void CpuBackend::execute(const op::Rope& rope) {
  Matrix& values = at(rope.values);
  const std::optional<Noise> noise = next_noise();
  for_each_row(values.rows(), [&](size_t row) {
    Random random = noise ? noise->for_row(row) : Random(0);
    rotate(rope, piece_.position + static_cast<int>(row), noise ? &random : nullptr, values.row(row));
  });
}

void CpuBackend::execute(const op::Attention& attention) {
  Matrix& queries = at(Slot::query);
  if (const std::optional<Noise> noise = next_noise()) {
    const KvType type = *arithmetic_.rounded_for;
    for_each_row(queries.rows(), [&](size_t row) {
      round_to_cache(at(Slot::key).row(row), type);
      round_to_cache(at(Slot::value).row(row), type);
      // Against a quantised cache, queries are rounded to 8 bits.
      round_to_cache(queries.row(row), std::min(type, KvType::q8_0));
      // An error in the query stands for the same error in the sums that make its scores.
      Random random = noise->for_row(row);
      add_half_sum_error(queries.row(row), static_cast<float>(attention.head_size), random);
    });
  }
  SequenceCache& cache = caches_[piece_.sequence];
  store_in_cache(at(Slot::key), piece_.position, cache.layers[attention.layer].keys);
  store_in_cache(at(Slot::value), piece_.position, cache.layers[attention.layer].values);
  at(attention.output).reshape(queries.rows(), queries.columns());
  attend(attention, queries, piece_.position, cache, next_noise(), at(attention.output));
}

void CpuBackend::execute(const op::Glu& glu) {
  for_each_row(at(Slot::gate).rows(), [&](size_t row) {
    apply_glu(glu.activation, at(Slot::gate).row(row), at(Slot::up).row(row));
  });
}

void CpuBackend::execute(const op::Route& route) {
  routing_ = cpu::route(at(Slot::router), route.active, arithmetic_.overturned_lead);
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
