#include "diagnosis/logs/loops.hpp"

namespace gfxcheck {

std::optional<Loop> longest_loop(std::string_view text, size_t repeats) {
  constexpr size_t longest_period = 128;
  std::optional<Loop> longest;
  for (size_t period = 1; period <= longest_period && period * repeats <= text.size(); ++period) {
    size_t length = period;
    for (size_t at = period; at < text.size(); ++at) {
      length = text[at] == text[at - period] ? length + 1 : period;
      if (length >= period * repeats && (!longest || length > longest->length)) {
        longest = {at + 1 - length, period, length};
      }
    }
  }
  return longest;
}

}  // namespace gfxcheck
