#pragma once

#include <optional>

#include "engine/builtin/cpu/matrix.hpp"
#include "engine/builtin/cpu/rounding.hpp"
#include "model/gguf.hpp"

namespace gfxcheck::cpu {

// Rows of `columns` values that start `stride` values apart.
template <class T>
struct Strided {
  T* values;
  size_t rows;
  size_t columns;
  size_t stride;
};

// On the calling thread: product = scale * left * rightᵀ, and product = left * right.
void multiply_transposed(Strided<const float> left, Strided<const float> right, float scale,
                         Strided<float> product);
void multiply(Strided<const float> left, Strided<const float> right, Strided<float> product);

// One matrix of a tensor, with its optional bias.
struct Linear {
  const Tensor* weight;
  const Tensor* bias;
  size_t expert = 0;
};

// output = input * weightᵀ + bias. Weights are decoded a tile at a time, so a model is never
// held in float32. With `noise`, it is done with a sound engine's coarsest roundings.
void apply_linear(const Linear& linear, const Matrix& input, const std::optional<Noise>& noise,
                  Matrix& output);

}  // namespace gfxcheck::cpu
