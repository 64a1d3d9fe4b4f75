#include "engine/builtin/cpu/matmul.hpp"

#include <algorithm>

#include <cblas.h>

#include "engine/builtin/cpu/row_operations.hpp"
#include "support/parallel.hpp"

namespace gfxcheck::cpu {
namespace {

void call_blas(Strided<const float> left, CBLAS_TRANSPOSE transpose, Strided<const float> right, float scale,
               Strided<float> product) {
  // We spread the work ourselves, so that decoding weights is parallel too.
  [[maybe_unused]] static const bool single_threaded = (openblas_set_num_threads(1), true);
  // OpenBLAS with OpenMP goes by the task's own setting. It waits for ever if it gets fewer threads than
  // that.
  keep_libraries_on_this_thread();
  const auto size = [](size_t value) { return static_cast<blasint>(value); };
  cblas_sgemm(CblasRowMajor, CblasNoTrans, transpose, size(product.rows), size(product.columns),
              size(left.columns), scale, left.values, size(left.stride), right.values, size(right.stride), 0,
              product.values, size(product.stride));
}

// Equal tiles of at most 4 MB, in a number that the workers share evenly.
size_t rows_per_tile(const Tensor& weight) {
  const auto divide_up = [](size_t total, size_t part) { return (total + part - 1) / part; };
  const size_t workers = worker_count();
  const size_t tiles =
      divide_up(divide_up(weight.rows() * weight.columns(), size_t{1} << 20U), workers) * workers;
  return divide_up(divide_up(weight.rows(), tiles), 16) * 16;
}

void multiply_by_weights(const Linear& linear, const Matrix& input, Matrix& output) {
  const Tensor& weight = *linear.weight;
  const size_t tile_rows = rows_per_tile(weight);
  parallel_for((weight.rows() + tile_rows - 1) / tile_rows, [&](size_t index) {
    const size_t first = index * tile_rows;
    thread_local Matrix tile;
    tile.reshape(std::min(tile_rows, weight.rows() - first), weight.columns());
    weight.decode_rows(linear.expert * weight.rows() + first, tile.rows(), tile.row(0).data());
    multiply_transposed({input.row(0).data(), input.rows(), input.columns(), input.columns()},
                        {tile.row(0).data(), tile.rows(), tile.columns(), tile.columns()}, 1,
                        {&output.row(0)[first], output.rows(), tile.rows(), output.columns()});
  });
}

}  // namespace

void multiply_transposed(Strided<const float> left, Strided<const float> right, float scale,
                         Strided<float> product) {
  call_blas(left, CblasTrans, right, scale, product);
}

void multiply(Strided<const float> left, Strided<const float> right, Strided<float> product) {
  call_blas(left, CblasNoTrans, right, 1, product);
}

void apply_linear(const Linear& linear, const Matrix& input, const std::optional<Noise>& noise,
                  Matrix& output) {
  output.reshape(input.rows(), linear.weight->rows());
  if (input.rows() == 0) {
    return;
  }
  if (noise) {
    thread_local Matrix scratch;
    Matrix& rounded = scratch;  // The workers must see this thread's.
    rounded.reshape(input.rows(), input.columns());
    for_each_row(input.rows(), [&](size_t row) {
      std::ranges::copy(input.row(row), rounded.row(row).begin());
      round_activations(rounded.row(row), linear.weight->format->activations);
    });
    multiply_by_weights(linear, rounded, output);
    for_each_row(output.rows(), [&](size_t row) {
      Random random = noise->for_row(row);
      add_half_sum_error(output.row(row), static_cast<float>(input.columns()), random);
    });
  } else {
    multiply_by_weights(linear, input, output);
  }
  if (linear.bias != nullptr) {
    std::vector<float> bias(output.columns());
    linear.bias->decode_rows(linear.expert, 1, bias.data());
    for_each_row(output.rows(), [&](size_t row) { add_scaled(bias, 1, output.row(row)); });
  }
}

}  // namespace gfxcheck::cpu
