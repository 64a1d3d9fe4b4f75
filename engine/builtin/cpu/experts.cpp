#include "engine/builtin/cpu/experts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/builtin/cpu/matmul.hpp"
#include "engine/builtin/cpu/row_operations.hpp"

namespace gfxcheck::cpu {
namespace {

float standard_deviation(std::span<const float> values) {
  const auto count = static_cast<float>(values.size());
  const float mean = std::accumulate(values.begin(), values.end(), 0.0F) / count;
  float squares = 0;
  for (const float value : values) {
    squares += (value - mean) * (value - mean);
  }
  return std::sqrt(squares / count);
}

}  // namespace

Routing route(const Matrix& scores, size_t active, float overturned_lead) {
  Routing routing{.active = active};
  std::vector<size_t> order(scores.columns());
  for (size_t token = 0; token < scores.rows(); ++token) {
    const std::span<const float> row = scores.row(token);
    std::iota(order.begin(), order.end(), 0);
    // NaN would break the ordering that sorting needs.
    std::ranges::stable_sort(order, std::greater(),
                             [&](size_t expert) { return std::isnan(row[expert]) ? 0 : row[expert]; });
    if (active < order.size()) {
      const float lead =
          (row[order[active - 1]] - row[order[active]]) / (standard_deviation(row) + 0x1p-100F);
      routing.narrowest_lead = std::min(routing.narrowest_lead, lead);
      if (lead < overturned_lead) {
        std::swap(order[active - 1], order[active]);
      }
    }
    for (const size_t expert : std::span(order).first(active)) {
      routing.experts.push_back(expert);
      routing.weights.push_back(row[expert]);
    }
    softmax(std::span(routing.weights).last(active), -std::numeric_limits<float>::infinity());
  }
  return routing;
}

void apply_experts(const op::ExpertMatMul& operation, const Routing& routing, const Matrix& input,
                   std::optional<Noise> noise, Matrix& output) {
  const size_t choices = routing.experts.size();
  const size_t choices_per_input_row = input.rows() == choices ? 1 : routing.active;
  std::vector<std::vector<size_t>> choices_of(operation.weights->shape[2]);
  for (size_t choice = 0; choice < choices; ++choice) {
    choices_of[routing.experts[choice]].push_back(choice);
  }
  output.reshape(choices, operation.weights->rows());
  Matrix gathered;
  Matrix products;
  for (size_t expert = 0; expert < choices_of.size(); ++expert) {
    const std::vector<size_t>& mine = choices_of[expert];
    gathered.reshape(mine.size(), input.columns());
    for (size_t row = 0; row < mine.size(); ++row) {
      std::ranges::copy(input.row(mine[row] / choices_per_input_row), gathered.row(row).begin());
    }
    apply_linear({operation.weights, operation.biases, expert}, gathered,
                 noise ? std::optional(noise->next()) : std::nullopt, products);
    for (size_t row = 0; row < mine.size(); ++row) {
      std::ranges::copy(products.row(row), output.row(mine[row]).begin());
    }
  }
}

void mix_experts(const Routing& routing, const Matrix& expert_outputs, Matrix& output) {
  output.reshape(expert_outputs.rows() / routing.active, expert_outputs.columns());
  for_each_row(output.rows(), [&](size_t token) {
    std::ranges::fill(output.row(token), 0.0F);
    for (size_t choice = token * routing.active; choice < (token + 1) * routing.active; ++choice) {
      add_scaled(expert_outputs.row(choice), routing.weights[choice], output.row(token));
    }
  });
}

}  // namespace gfxcheck::cpu
