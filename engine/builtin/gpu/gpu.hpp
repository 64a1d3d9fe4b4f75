#pragma once

#include <memory>

#include "engine/builtin/gpu/kernel.hpp"
#include "support/files.hpp"

namespace gfxcheck {

struct Grid {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;
  // How long one workgroup takes at most, counted in the multiply-adds of a matrix product. The default is
  // for a kernel that passes once over a row.
  uint64_t work_per_group = uint64_t{1} << 16U;
};

// One device, through one driver. Work happens in the order of the calls, except that launches may
// overlap until a barrier. A driver's failure is thrown in the driver's own words, which is what
// the log signatures know.
class Gpu {
public:
  virtual ~Gpu() = default;

  virtual uint32_t lanes() const = 0;
  // Aligned to 16 bytes at least.
  virtual Address allocate(size_t bytes) = 0;
  virtual void release(Address address) = 0;
  virtual void upload(Address destination, Bytes source) = 0;
  virtual void download(Address source, std::span<std::byte> destination) = 0;

  // Compiles or finds the kernel. A launch does so too.
  virtual void prepare(Kernel kernel) = 0;
  virtual void launch(Kernel kernel, Grid grid, Bytes arguments) = 0;
  virtual void barrier() = 0;
  virtual void finish() = 0;
};

struct GpuDescription {
  std::string description;
  bool integrated = false;
  // Why the built-in engine can't use it, and what it can't try there. Each is a sentence, or empty.
  std::string obstacle;
  std::string blind_spot;
  // 0 if the driver does not tell.
  uint64_t free_bytes = 0;
};

// Vulkan, HIP or CUDA.
class GpuDriver {
public:
  virtual ~GpuDriver() = default;

  virtual std::vector<GpuDescription> devices() = 0;
  // The driver must outlive it.
  virtual std::unique_ptr<Gpu> open(size_t index) = 0;
};

template <class T>
T divide_up(T total, T part) {
  return (total + part - 1) / part;
}

template <class T>
Bytes bytes_of_value(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

}  // namespace gfxcheck
