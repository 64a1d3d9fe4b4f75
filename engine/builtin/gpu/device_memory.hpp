#pragma once

#include "engine/builtin/gpu/gpu.hpp"

namespace gfxcheck {

// Kernels compute offsets in 32 bits.
inline constexpr uint64_t largest_buffer = (uint64_t{1} << 32U) - 1;

// A buffer whose contents are lost when it grows.
struct Scratch {
  Address address = 0;
  size_t size = 0;
};

// All that a model takes of a device. It goes back when the device is closed.
class DeviceMemory {
public:
  explicit DeviceMemory(Gpu& gpu) : gpu_(gpu) {}

  // For as long as the model lives. Small buffers share an allocation, since drivers limit their number.
  Address take(size_t bytes);
  Address take_copy(Bytes bytes);
  Address reserve(Scratch& scratch, size_t bytes);

  uint64_t bytes_allocated() const { return allocated_; }

private:
  Address allocate(size_t bytes);

  Gpu& gpu_;
  Scratch unused_;
  uint64_t allocated_ = 0;
};

}  // namespace gfxcheck
