// Multiplies one token by a matrix: a wave to each few rows, and a lane to each group in turn.
// Quantised weights meet 8-bit activations, and the others halves.

#include "weights.hpp"

DEVICE void fetch_activations(INOUT(Fetched) fetched, Packed activations, uint group, uint format) {
  if (is_quantised(format)) {
    fetch_two_runs(fetched, 0U, activations.codes + 32U * group);
    fetched.fields[0] = load_word(activations.scales + 4U * group);
  } else {
    fetch_two_runs(fetched, 0U, activations.codes + 64U * group);
    fetch_two_runs(fetched, 2U, activations.codes + (64U * group + 32U));
  }
}

DEVICE float group_product(Fetched weights, Fetched activations, uint group, uint format) {
  float sum = 0.0F;
  if (!is_quantised(format)) {
    UNROLL for (uint i = 0U; i < 16U; ++i) {
      sum = dot_halves(weights.runs[i / 4U][i % 4U], activations.runs[i / 4U][i % 4U], sum);
    }
    return sum;
  }
  Codes codes = unpack(weights, group, format);
  UNROLL for (uint side = 0U; side < 2U; ++side) {
    int products = 0;
    int total = 0;
    UNROLL for (uint i = 0U; i < 4U; ++i) {
      products = dot_bytes(codes.words[4U * side + i], activations.runs[side][i], products);
      total = dot_bytes(0x01010101U, activations.runs[side][i], total);
    }
    sum += codes.scales[side] * float(products);
    if (has_offsets(format)) {
      sum += codes.offsets[side] * float(total);
    }
  }
  return sum * uintBitsToFloat(activations.fields[0]);
}

DEVICE void matvec(MatmulArguments a, uint format) {
  uint workgroup = group_z() * widest_grid + group_x();
  uint first_row = (workgroup * wave_count() + wave_index()) * matvec_rows_per_wave;
  uint choice = group_y();
  uint expert = choice_word(a, choice, 0U);
  uint source = choice / a.choices_per_activation_row;

  uint starts[matvec_rows_per_wave];
  float sums[matvec_rows_per_wave];
  Fetched next[matvec_rows_per_wave];
  UNROLL for (uint i = 0U; i < matvec_rows_per_wave; ++i) {
    starts[i] = (expert * a.rows + min(first_row + i, a.rows - 1U)) * a.groups;
    sums[i] = 0.0F;
    next[i] = nothing_fetched();
    fetch(next[i], a.weights, starts[i] + min(lane_index(), a.groups - 1U), format);
  }
  for (uint group = lane_index(); group < a.groups; group += lane_count()) {
    Fetched activations = nothing_fetched();
    fetch_activations(activations, a.activations, source * a.groups + group, format);
    Fetched current[matvec_rows_per_wave];
    UNROLL for (uint i = 0U; i < matvec_rows_per_wave; ++i) {
      current[i] = next[i];
      if (group + lane_count() < a.groups) {
        fetch(next[i], a.weights, starts[i] + group + lane_count(), format);
      }
    }
    UNROLL for (uint i = 0U; i < matvec_rows_per_wave; ++i) {
      sums[i] += group_product(current[i], activations, group, format);
    }
  }

  float own = 0.0F;
  UNROLL for (uint i = 0U; i < matvec_rows_per_wave; ++i) {
    float sum = wave_sum(sums[i]);
    own = lane_index() == i ? sum : own;
  }
  if (lane_index() < matvec_rows_per_wave && first_row + lane_index() < a.rows) {
    float scale = is_quantised(format) ? 1.0F : load_float(a.activations.scales + 4U * source);
    store_product(a, expert, choice, first_row + lane_index(), own * scale);
  }
}
