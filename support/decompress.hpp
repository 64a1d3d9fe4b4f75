#pragma once

#include <optional>

#include "support/bytes.hpp"

namespace gfxcheck {

enum class Compression { zlib, zstd };

struct Decompressed {
  std::string bytes;
  // How much of the input the stream took.
  size_t consumed = 0;
};

// The stream at the start of `input`. Nothing if it is damaged, or is not exactly `size` bytes long.
// Memory grows with what really comes out, not with `size`.
std::optional<Decompressed> decompress(Bytes input, Compression method, uint64_t size);

}  // namespace gfxcheck
