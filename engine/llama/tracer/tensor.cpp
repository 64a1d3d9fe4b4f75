#include "tensor.hpp"

#include <algorithm>
#include <cstring>

#include "../tap/channel.hpp"

namespace gfxcheck::tracer {
namespace {

using tap::require;

constexpr int32_t integer_type = 26;

// The start of ggml_type_traits.
struct Traits {
  const char* name;
  int64_t block_values;
  int64_t interleaving;
  size_t block_bytes;
  bool quantised;
  void (*to_float)(const void* blocks, float* values, int64_t count);
};

const Traits& traits_of(const Tensor& tensor) {
  static auto& get = require<const Traits*(int32_t)>("ggml_get_type_traits");
  return *get(tensor.type);
}

void convert(const Tensor& tensor, const std::byte* from, float* values, int64_t count) {
  if (tensor.type == float_type) {
    std::memcpy(values, from, count * sizeof(float));
  } else if (tensor.type == integer_type) {
    std::copy_n(reinterpret_cast<const int32_t*>(from), count, values);
  } else if (traits_of(tensor).to_float != nullptr) {
    traits_of(tensor).to_float(from, values, count);
  }
}

std::string describe_alone(const Tensor& tensor) {
  std::string text = tensor.name.data();
  std::ranges::replace_if(text, [](char letter) { return std::strchr("\t\n|;", letter) != nullptr; }, ' ');
  text += std::string(" |") + traits_of(tensor).name + "|";
  for (const int64_t extent : tensor.extents) {
    text += std::to_string(extent) + " ";
  }
  return text;
}

}  // namespace

bool has_known_layout(const Tensor& tensor) {
  return require<const char*(const Tensor*)>("ggml_get_name")(&tensor) == tensor.name.data() &&
         require<void*(const Tensor*)>("ggml_get_data")(&tensor) == tensor.data &&
         require<size_t()>("ggml_tensor_overhead")() == sizeof(Tensor) + 32 &&
         require<int64_t(const Tensor*)>("ggml_nelements")(&tensor) ==
             tensor.extents[0] * tensor.extents[1] * tensor.extents[2] * tensor.extents[3] &&
         require<size_t(int32_t)>("ggml_type_size")(tensor.type) == traits_of(tensor).block_bytes;
}

std::string operation_of(const Tensor& tensor) {
  static auto& name = require<const char*(const Tensor*)>("ggml_op_desc");
  return name(&tensor);
}

bool is_empty(const Tensor& tensor) {
  return std::ranges::count(tensor.extents, 0) != 0;
}

bool is_view(const Tensor& tensor) {
  const std::string operation = operation_of(tensor);
  return operation == "RESHAPE" || operation == "VIEW" || operation == "PERMUTE" || operation == "TRANSPOSE";
}

bool multiplies(const Tensor& tensor) {
  const std::string operation = operation_of(tensor);
  return operation.starts_with("MUL_MAT") || operation == "FLASH_ATTN_EXT";
}

Tensor* origin_of(Tensor* tensor) {
  return is_view(*tensor) ? origin_of(tensor->sources[0]) : tensor;
}

Bytes download(const Tensor& tensor) {
  Bytes bytes(require<size_t(const Tensor*)>("ggml_nbytes")(&tensor));
  require<void(const Tensor*, void*, size_t, size_t)>("ggml_backend_tensor_get")(&tensor, bytes.data(), 0,
                                                                                 bytes.size());
  return bytes;
}

std::vector<float> to_floats(const Tensor& tensor, const std::byte* data) {
  const auto [columns, rows, planes, volumes] = tensor.extents;
  std::vector<float> values(columns * rows * planes * volumes);
  const int64_t run = tensor.strides[0] == traits_of(tensor).block_bytes ? columns : 1;
  for (int64_t first = 0; first < std::ssize(values); first += run) {
    const int64_t row = first / columns;
    convert(tensor,
            data + first % columns * tensor.strides[0] + row % rows * tensor.strides[1] +
                row / rows % planes * tensor.strides[2] + row / rows / planes * tensor.strides[3],
            &values[first], run);
  }
  return values;
}

std::string describe(const Tensor& tensor) {
  std::string text = describe_alone(tensor);
  for (const Tensor* source : tensor.sources) {
    text += source != nullptr ? ";" + describe_alone(*source) : "";
  }
  return text;
}

}  // namespace gfxcheck::tracer
