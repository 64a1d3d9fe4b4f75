#pragma once

#include <chrono>
#include <span>

#include "support/bytes.hpp"

namespace gfxcheck {

// Owns one end of a stream socket. Only POSIX systems have it.
class Socket {
public:
  explicit Socket(int descriptor = -1) : descriptor_(descriptor) {}
  ~Socket() { reset(); }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  int descriptor() const { return descriptor_; }
  // It also closes by itself, once all that the other end sent before closing has been read.
  bool is_open() const { return descriptor_ >= 0; }
  void reset(int descriptor = -1);

  bool becomes_readable(std::chrono::milliseconds wait) const;
  // Returns how many bytes came within `wait`.
  size_t read_some(std::span<std::byte> buffer, std::chrono::milliseconds wait);
  // Returns how many bytes it took. If none, it has waited for `wait`.
  size_t write_some(Bytes bytes, std::chrono::milliseconds wait) const;

private:
  int descriptor_;
};

}  // namespace gfxcheck
