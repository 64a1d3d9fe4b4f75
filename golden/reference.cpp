#include "golden/reference.hpp"

namespace gfxcheck {

std::vector<Segment> segments_of(const Stream& stream, int most_outputs) {
  std::vector<Segment> segments;
  for (const int position : stream.positions) {
    const int done = segments.empty() ? 0 : segments.back().end();
    if (segments.empty() || position != done || segments.back().outputs == most_outputs) {
      segments.push_back({.position = done});
    }
    Segment& segment = segments.back();
    segment.tokens.insert(segment.tokens.end(), stream.tokens.begin() + done,
                          stream.tokens.begin() + position + 1);
    ++segment.outputs;
  }
  return segments;
}

}  // namespace gfxcheck
