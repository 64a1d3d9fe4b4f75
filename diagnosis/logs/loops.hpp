#pragma once

#include <optional>
#include <string_view>

namespace gfxcheck {

struct Loop {
  size_t start = 0;
  size_t period = 0;
  size_t length = 0;
};

// The longest stretch that is one piece of at most 128 bytes, at least `repeats` times over.
std::optional<Loop> longest_loop(std::string_view text, size_t repeats);

}  // namespace gfxcheck
