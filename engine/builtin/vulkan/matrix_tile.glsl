// A tile's product on matrix units: each wave sums as many rows as it has lanes, for all the tokens.

const uint matrices_down = lanes / matrix_rows;
const uint matrices_across = tile_tokens / matrix_columns;
const uint matrix_size = matrix_rows * matrix_columns;

struct TileSums {
  SumMatrix at[most_matrices];
};

shared float finished[threads / lanes * matrix_size];

TileSums zero_sums() {
  TileSums sums;
  UNROLL for (uint i = 0U; i < matrices_down * matrices_across; ++i) {
    sums.at[i] = SumMatrix(0.0F);
  }
  return sums;
}

void add_tile_product(inout TileSums sums, uint count) {
  // Unrolled, it takes a software driver several times as long to compile.
  [[dont_unroll]] for (uint run = 0U; run < group_size / 8U; run += matrix_depth / 8U) {
    LeftMatrix weights[matrices_down];
    UNROLL for (uint down = 0U; down < matrices_down; ++down) {
      coopMatLoad(weights[down], weight_tile, (wave_index() * lanes + down * matrix_rows) * tile_stride + run,
                  tile_stride, gl_CooperativeMatrixLayoutRowMajor);
    }
    UNROLL for (uint across = 0U; across < matrices_across; ++across) {
      RightMatrix tokens;
      coopMatLoad(tokens, token_tile, across * matrix_columns * tile_stride + run, tile_stride,
                  gl_CooperativeMatrixLayoutColumnMajor);
      UNROLL for (uint down = 0U; down < matrices_down; ++down) {
        uint i = across * matrices_down + down;
        sums.at[i] = coopMatMulAdd(weights[down], tokens, sums.at[i]);
      }
    }
  }
}

void wave_barrier() {
  controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
}

// Which lane holds which sum is the driver's secret, so they go through shared memory.
void store_sums(MatmulArguments a, uint count, TileSums sums) {
  uint start = wave_index() * matrix_size;
  for (uint done = 0U; done < matrices_down * matrices_across; ++done) {
    coopMatStore(sums.at[0], finished, start, matrix_rows, gl_CooperativeMatrixLayoutColumnMajor);
    wave_barrier();
    uint first_row = wave_index() * lanes + done % matrices_down * matrix_rows;
    uint first_token = done / matrices_down * matrix_columns;
    for (uint i = lane_index(); i < matrix_size; i += lanes) {
      store_tile_value(a, count, first_row + i % matrix_rows, first_token + i / matrix_rows, finished[start + i]);
    }
    wave_barrier();
    UNROLL for (uint i = 1U; i < matrices_down * matrices_across; ++i) {
      sums.at[i - 1U] = sums.at[i];
    }
  }
}
