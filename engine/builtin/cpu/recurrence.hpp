#pragma once

#include "engine/builtin/cpu/matrix.hpp"
#include "model/graph.hpp"

// The operations that carry a state from each token to the next. The rows are consecutive tokens of one
// sequence, and an empty state is the start of that sequence.
namespace gfxcheck::cpu {

struct RecurrentInput {
  const Matrix& values;
  // For each head, before its bias and softplus.
  const Matrix& steps;
};

void convolve(const op::ShortConvolution& convolution, std::vector<float>& recent_inputs, Matrix& values);
void apply_delta_rule(const op::GatedDeltaNet& net, const RecurrentInput& input, const Matrix& betas,
                      std::vector<float>& state, Matrix& output);
void apply_scan(const op::SelectiveScan& scan, const RecurrentInput& input, std::vector<float>& state,
                Matrix& output);
void attend_linearly(const op::LinearAttention& attention, const Matrix& input, std::vector<float>& state,
                     Matrix& output);

}  // namespace gfxcheck::cpu
