#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace gfxcheck::cpu {

// Row-major float32. Reshaping keeps the allocation and leaves the contents unspecified.
class Matrix {
public:
  void reshape(size_t rows, size_t columns) {
    rows_ = rows;
    columns_ = columns;
    if (values_.size() < rows * columns) {
      values_.resize(rows * columns);
    }
  }

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  std::span<float> row(size_t index) { return {values_.data() + index * columns_, columns_}; }
  std::span<const float> row(size_t index) const { return {values_.data() + index * columns_, columns_}; }

private:
  size_t rows_ = 0;
  size_t columns_ = 0;
  std::vector<float> values_;
};

}  // namespace gfxcheck::cpu
