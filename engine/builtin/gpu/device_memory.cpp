#include "engine/builtin/gpu/device_memory.hpp"

namespace gfxcheck {
namespace {

constexpr size_t shared_allocation = size_t{16} << 20U;
constexpr size_t alignment = 256;

}  // namespace

Address DeviceMemory::allocate(size_t bytes) {
  if (bytes > largest_buffer) {
    throw trouble("the built-in engine needs a buffer of over 4 GB for this. Use a shorter context.");
  }
  allocated_ += bytes;
  return gpu_.allocate(bytes);
}

Address DeviceMemory::take(size_t bytes) {
  bytes = divide_up(bytes, alignment) * alignment;
  if (bytes > shared_allocation / 8) {
    return allocate(bytes);
  }
  if (bytes > unused_.size) {
    unused_ = {allocate(shared_allocation), shared_allocation};
  }
  unused_.size -= bytes;
  return unused_.address + unused_.size;
}

Address DeviceMemory::take_copy(Bytes bytes) {
  const Address address = take(bytes.size());
  gpu_.upload(address, bytes);
  return address;
}

Address DeviceMemory::reserve(Scratch& scratch, size_t bytes) {
  if (bytes > scratch.size) {
    if (scratch.size != 0) {
      gpu_.release(scratch.address);
      allocated_ -= scratch.size;
    }
    scratch = {allocate(bytes), bytes};
  }
  return scratch.address;
}

}  // namespace gfxcheck
