#pragma once

#include "causes/locate/location.hpp"

namespace gfxcheck {

struct TraceReading {
  size_t steps = 0;
  bool unreadable = false;
  std::optional<WrongOperation> first_wrong;
  // The step that was started and never ended.
  std::optional<WrongOperation> unfinished;
};

// `text` is what engine/llama/tracer/record.hpp describes. Damaged lines are passed over.
TraceReading judge_trace(std::string_view text);

}  // namespace gfxcheck
