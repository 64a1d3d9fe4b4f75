#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace gfxcheck {

// The coarsest form to which a sound engine rounds the activations that it multiplies by a format.
enum class ActivationRounding { half, bfloat, int8_by_32, int8_by_256 };

// One of ggml's ways to store weights: blocks of `block_values` numbers in `block_bytes` bytes.
struct Format {
  uint32_t id;
  std::string_view name;
  size_t block_values;
  size_t block_bytes;
  ActivationRounding activations;

  void (*decode)(const std::byte* blocks, float* values, size_t block_count);

  // For a plain number, stores it. For a block of arbitrary codes, sets its scale fields so that
  // the values have mean 0 and a root mean square of |scale| * unit_rms.
  void (*set_scale)(std::byte* block, float scale);
  float unit_rms;
  // Some of llama.cpp's GPU back ends have no kernels for it, and leave it to the CPU.
  bool is_optional = false;
  // The same, where it holds experts. Vulkan's kernels for those need shared memory beside a format's tables.
  bool is_optional_for_experts = false;

  size_t row_bytes(size_t values) const { return values / block_values * block_bytes; }
};

std::span<const Format> all_formats();
// Null for a format that we don't know.
const Format* find_format(uint32_t id);
const Format* find_format(std::string_view name);

}  // namespace gfxcheck
