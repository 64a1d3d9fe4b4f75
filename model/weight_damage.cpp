#include "model/weight_damage.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/parallel.hpp"

namespace gfxcheck {
namespace {

// Other tensors may be all zeros, as biases are, or hold huge numbers, as RoPE's divisors do.
bool is_weight_matrix(const Tensor& tensor) {
  return tensor.columns() >= 32 && tensor.rows() >= 16 && tensor.name.ends_with(".weight");
}

// Sound models have rows of zeros too: padding, unused tokens and dead neurons. But those runs start and end
// with a row, and are a small part of the tensor.
bool is_run_of_whole_rows(const Tensor& tensor, size_t first, size_t end) {
  // A neighbouring value may start or end with a few zero bytes.
  constexpr size_t slack = 16;
  const size_t row = tensor.format->row_bytes(tensor.columns());
  return (row - first % row) % row <= slack && end % row <= slack && 4 * (end - first) < tensor.data.size();
}

bool has_run_of_zeros(const Tensor& tensor) {
  // One page of a disk or of memory.
  constexpr size_t shortest_run = 4096;
  const std::string_view bytes = text_of(tensor.data);
  // Each such run covers one of these places.
  for (size_t place = 0; place < bytes.size(); place += shortest_run) {
    if (bytes[place] != 0) {
      continue;
    }
    const size_t first = bytes.find_last_not_of('\0', place) + 1;
    const size_t end = std::min(bytes.find_first_not_of('\0', place), bytes.size());
    if (end - first >= std::min(shortest_run, bytes.size()) && !is_run_of_whole_rows(tensor, first, end)) {
      return true;
    }
    place = end / shortest_run * shortest_run;
  }
  return false;
}

// The largest magnitude's bits. They sort as the magnitudes do, with infinity and NaN last.
GFXCHECK_VECTORISED uint32_t largest_bits(std::span<const float> values) {
  uint32_t largest = 0;
  for (const float value : values) {
    largest = std::max(largest, std::bit_cast<uint32_t>(value) & 0x7fffffffU);
  }
  return largest;
}

float largest_magnitude(const Tensor& tensor) {
  constexpr size_t values_per_task = size_t{1} << 18U;
  const size_t rows = tensor.value_count() / tensor.columns();
  const size_t rows_per_task = std::max<size_t>(1, values_per_task / tensor.columns());
  std::vector<uint32_t> largest((rows + rows_per_task - 1) / rows_per_task);
  parallel_for(largest.size(), [&](size_t task) {
    const size_t count = std::min(rows_per_task, rows - task * rows_per_task);
    std::vector<float> values(count * tensor.columns());
    tensor.decode_rows(task * rows_per_task, count, values.data());
    largest[task] = largest_bits(values);
  });
  return std::bit_cast<float>(std::ranges::max(largest));
}

}  // namespace

WeightDamage find_weight_damage(const Gguf& model) {
  constexpr float beyond_any_weight = 1e8F;
  std::vector<const Tensor*> tensors;
  for (const auto& [name, tensor] : model.tensors()) {
    if (!tensor.data.empty() && tensor.format->decode != nullptr) {
      tensors.push_back(&tensor);
    }
  }
  std::ranges::sort(tensors, {}, [](const Tensor* tensor) { return tensor->data.data(); });
  WeightDamage damage;
  for (const Tensor* tensor : tensors) {
    if (is_weight_matrix(*tensor) && has_run_of_zeros(*tensor)) {
      damage.with_zeros.emplace_back(tensor->name);
    }
    if (const float largest = largest_magnitude(*tensor); !std::isfinite(largest)) {
      damage.not_finite.emplace_back(tensor->name);
    } else if (largest > beyond_any_weight && is_weight_matrix(*tensor)) {
      damage.too_large.emplace_back(tensor->name);
    }
  }
  return damage;
}

}  // namespace gfxcheck
