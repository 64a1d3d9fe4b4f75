// A tile's product without matrix units: each thread sums eight rows for each of eight tokens.

struct TileSums {
  Octet tokens[8];
};

DEVICE uint own_row(uint index) {
  return thread_index() % 16U + 16U * index;
}

DEVICE uint own_token(uint index) {
  return thread_index() / 16U * 8U + index;
}

DEVICE TileSums zero_sums() {
  TileSums sums;
  UNROLL for (uint i = 0U; i < 64U; ++i) {
    sums.tokens[i / 8U].at[i % 8U] = 0.0F;
  }
  return sums;
}

DEVICE void add_tile_product(INOUT(TileSums) sums, uint count) {
  uint pairs = own_token(0U) < count ? group_size / 2U : 0U;
  for (uint pair = 0U; pair < pairs; ++pair) {
    uint weights[8];
    UNROLL for (uint row = 0U; row < 8U; ++row) {
      weights[row] = weight_tile[own_row(row) * tile_stride + pair / 4U][pair % 4U];
    }
    UNROLL for (uint token = 0U; token < 8U; ++token) {
      uint activations = token_tile[own_token(token) * tile_stride + pair / 4U][pair % 4U];
      UNROLL for (uint row = 0U; row < 8U; ++row) {
        sums.tokens[token].at[row] = dot_halves(weights[row], activations, sums.tokens[token].at[row]);
      }
    }
  }
}

DEVICE void store_sums(MatmulArguments a, uint count, TileSums sums) {
  // The sums move down in turn. An index would take them out of registers, and 64 stores compile slowly.
  for (uint done = 0U; done < 64U && own_token(done / 8U) < count; ++done) {
    store_tile_value(a, count, own_row(done % 8U), own_token(done / 8U), sums.tokens[0].at[0]);
    UNROLL for (uint i = 1U; i < 64U; ++i) {
      sums.tokens[(i - 1U) / 8U].at[(i - 1U) % 8U] = sums.tokens[i / 8U].at[i % 8U];
    }
  }
}
