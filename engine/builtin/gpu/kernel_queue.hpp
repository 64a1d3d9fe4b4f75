#pragma once

#include <algorithm>
#include <initializer_list>

#include "engine/builtin/gpu/gpu.hpp"

namespace gfxcheck {

// The buffers that a launch touches, each by its start. 0 is none.
struct Touches {
  std::initializer_list<Address> reads;
  std::initializer_list<Address> writes;
};

// Puts a barrier before a launch only if it depends on one since the last barrier.
class KernelQueue {
public:
  explicit KernelQueue(Gpu& gpu) : gpu_(gpu) {}

  template <class Arguments>
  void launch(Kernel kernel, Grid grid, const Arguments& arguments, const Touches& touches) {
    if (overlap(touches.reads, written_) || overlap(touches.writes, written_) ||
        overlap(touches.writes, read_)) {
      gpu_.barrier();
      read_.clear();
      written_.clear();
    }
    read_.insert(read_.end(), touches.reads);
    written_.insert(written_.end(), touches.writes);
    gpu_.launch(kernel, grid, bytes_of_value(arguments));
  }

private:
  static bool overlap(std::initializer_list<Address> buffers, const std::vector<Address>& earlier) {
    return std::ranges::any_of(
        buffers, [&](Address buffer) { return buffer != 0 && std::ranges::count(earlier, buffer) != 0; });
  }

  Gpu& gpu_;
  std::vector<Address> read_;
  std::vector<Address> written_;
};

}  // namespace gfxcheck
