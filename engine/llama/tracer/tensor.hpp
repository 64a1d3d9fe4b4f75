#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace gfxcheck::tracer {

using Bytes = std::vector<std::byte>;

// ggml_tensor, which has no accessors for most of this. See has_known_layout.
struct Tensor {
  int32_t type;
  void* buffer;
  std::array<int64_t, 4> extents;
  std::array<size_t, 4> strides;
  int32_t operation;
  std::array<int32_t, 16> parameters;
  int32_t flags;
  std::array<Tensor*, 10> sources;
  Tensor* viewed;
  size_t view_offset;
  std::byte* data;
  std::array<char, 64> name;
  void* extra;
  std::array<char, 8> padding;
};

inline constexpr int32_t float_type = 0;

bool has_known_layout(const Tensor& tensor);

std::string operation_of(const Tensor& tensor);
bool is_empty(const Tensor& tensor);
// A reshape or the like, which computes nothing.
bool is_view(const Tensor& tensor);
bool multiplies(const Tensor& tensor);
// The tensor that a chain of views looks at.
Tensor* origin_of(Tensor* tensor);

// From its first value to its last, wherever it lives.
Bytes download(const Tensor& tensor);
// In order and without gaps. `data` is laid out as the tensor says.
std::vector<float> to_floats(const Tensor& tensor, const std::byte* data);

// As record.hpp's `tensors`.
std::string describe(const Tensor& tensor);

}  // namespace gfxcheck::tracer
