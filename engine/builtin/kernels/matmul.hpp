// Multiplies a batch by a matrix, a tile to each workgroup. Both sides go through shared memory as
// halves, one group at a time. The grid's z is the expert.

#include "weights.hpp"

// Four runs hold a row's group, and a fifth keeps rows in different banks.
const uint tile_stride = 5U;
SHARED uvec4 weight_tile[tile_rows * tile_stride];
SHARED uvec4 token_tile[tile_tokens * tile_stride];

DEVICE uint list_start(MatmulArguments a) {
  return group_z() * (a.tokens + 1U);
}

// The output row of one of this tile's `count` tokens.
DEVICE uint choice_at(MatmulArguments a, uint token, uint count) {
  uint index = group_y() * tile_tokens + min(token, count - 1U);
  return choice_word(a, list_start(a) + 1U + index, index);
}

DEVICE void store_tile_value(MatmulArguments a, uint count, uint row, uint token, float sum) {
  if (token < count && group_x() * tile_rows + row < a.rows) {
    uint choice = choice_at(a, token, count);
    float scale = load_float(a.activations.scales + 4U * (choice / a.choices_per_activation_row));
    store_product(a, group_z(), choice, group_x() * tile_rows + row, sum * scale);
  }
}

#ifdef MATRIX_UNITS
#include "../vulkan/matrix_tile.glsl"
#else
#include "lane_tile.hpp"
#endif

DEVICE void share_weights(Fetched fetched, uint group, uint format) {
  Codes codes = unpack(fetched, group, format);
  UNROLL for (uint i = 0U; i < 4U; ++i) {
    Octet values = from_codes(codes.words[2U * i], codes.words[2U * i + 1U], codes.scales[i / 2U],
                              codes.offsets[i / 2U]);
    weight_tile[thread_index() * tile_stride + i] =
        is_quantised(format) ? to_halves(values, 1.0F) : fetched.runs[i];
  }
}

DEVICE void matmul(MatmulArguments a, uint format) {
  uint listed = choice_word(a, list_start(a), a.tokens);
  if (group_y() * tile_tokens >= listed) {
    return;
  }
  uint count = min(listed - group_y() * tile_tokens, tile_tokens);
  uint start = (group_z() * a.rows + min(group_x() * tile_rows + thread_index(), a.rows - 1U)) * a.groups;
  // Two threads fetch each token's group.
  uint token = thread_index() / 2U;
  uint side = thread_index() % 2U;
  uint source = choice_at(a, token, count) / a.choices_per_activation_row;
  Address halves = a.activations.codes + (64U * source * a.groups + 32U * side);

  TileSums sums = zero_sums();
  Fetched weights = nothing_fetched();
  Fetched activations = nothing_fetched();
  // Each round fetches a group, multiplies the one before it meanwhile, and then shares the new one.
  for (uint group = 0U; group <= a.groups; ++group) {
    if (group < a.groups) {
      fetch(weights, a.weights, start + group, format);
      fetch_two_runs(activations, 0U, halves + 64U * group);
    }
    if (group > 0U) {
      add_tile_product(sums, count);
    }
    barrier();
    share_weights(weights, group, format);
    token_tile[token * tile_stride + 2U * side] = activations.runs[0];
    token_tile[token * tile_stride + 2U * side + 1U] = activations.runs[1];
    barrier();
  }
  store_sums(a, count, sums);
}
