#pragma once

#include "support/bytes.hpp"

namespace gfxcheck {

// The child's end of a Command's channel. Both calls block, and throw once the parent has gone.
class ParentChannel {
public:
  explicit ParentChannel(const std::string& variable);

  void write(Bytes bytes) const;
  void read(std::span<std::byte> buffer) const;

  template <class T>
  T read() const {
    T value{};
    read(std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

private:
  int descriptor_;
};

}  // namespace gfxcheck
