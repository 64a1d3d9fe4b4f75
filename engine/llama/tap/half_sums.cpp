// Gives each matrix product the error of a half-precision sum, if asked to. GPUs sum so, and no CPU setting
// does. The error goes on the product's input, since llama.cpp needs the result to be a product's own.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>

#include "../../../support/random.hpp"
#include "../../child/protocol.hpp"
#include "../../half_precision.hpp"
#include "calls.hpp"

namespace gfxcheck::tap {
namespace {

void disturb(void* result, void* input, int /*thread*/, int /*threads*/, void* /*argument*/) {
  const StepCalls calls;
  const auto total = static_cast<size_t>(calls.element_count(input));
  const auto rows = static_cast<size_t>(calls.row_count(input));
  // The engine's, since the tap links no library but C's.
  auto& square_root = require<float(float)>("sqrtf");
  Random random(total);
  for (size_t row = 0; total != 0 && row < rows; ++row) {
    const size_t width = total / rows;
    const std::span values(calls.data_of(input) + row * width, width);
    // Masked keys add nothing, so they cost no rounding.
    const auto terms = static_cast<float>(width - std::ranges::count(values, 0.0F));
    const float size = half_rounding_error * square_root(roundings_in_sum(terms));
    std::ranges::transform(values, calls.data_of(result) + row * width,
                           [&](float value) { return value * (1 + size * random.bell()); });
  }
}

void* disturbed_if_asked(void* arena, void* input) {
  constexpr uint32_t f32_type = 0;
  // A tensor starts with its type.
  if (std::getenv(child::half_sums_variable) == nullptr || *static_cast<uint32_t*>(input) != f32_type) {
    return input;
  }
  const StepCalls calls;
  return calls.add_step(arena, calls.contiguous(arena, input), disturb, 1, nullptr);
}

// Looked up once, since timed runs build their graphs through these.
void* (*next_multiply)(void*, void*, void*) = nullptr;
void* (*next_multiply_experts)(void*, void*, void*, void*) = nullptr;

}  // namespace

GFXCHECK_HOOK void* ggml_mul_mat(void* arena, void* weights, void* input) {
  if (next_multiply == nullptr) {
    next_multiply = &require<void*(void*, void*, void*)>("ggml_mul_mat");
  }
  return next_multiply(arena, weights, disturbed_if_asked(arena, input));
}

GFXCHECK_HOOK void* ggml_mul_mat_id(void* arena, void* weights, void* input, void* experts) {
  if (next_multiply_experts == nullptr) {
    next_multiply_experts = &require<void*(void*, void*, void*, void*)>("ggml_mul_mat_id");
  }
  return next_multiply_experts(arena, weights, disturbed_if_asked(arena, input), experts);
}

}  // namespace gfxcheck::tap
