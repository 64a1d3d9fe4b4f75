#pragma once

#include <functional>

#include "golden/golden.hpp"

namespace gfxcheck {

struct StepSpec {
  std::string phase;
  // How many tokens each sequence takes. For generation, the length of each prompt.
  std::vector<int> tokens;
  // How many of a sequence's last tokens want logits.
  int logits = 1 << 30;
  int times = 1;
  // Other tokens than the stream's, with no logits. The next ordinary step drops them from the cache.
  bool detour = false;
  bool clear = false;
  int generate = 0;
  // This many of the last tokens are rejected drafts. They are judged, and the next step drops them from the
  // cache.
  int rejected = 0;
  // Of the first sequence's whole state.
  bool save = false;
  bool restore = false;
};

// A scenario before it has tokens.
struct ScenarioSpec {
  std::string name;
  Settings settings;
  std::vector<StepSpec> steps;
  // Each is a fresh process.
  int runs = 1;
  // The scenario that takes its place on a server that can't run this one.
  std::string otherwise;
  // A software driver would take too long to compile its shaders.
  bool needs_hardware = false;

  // Sequence i reads stream i. With no streams, all tokens are 0.
  Scenario with_tokens(const std::vector<Stream>& streams = {}) const;
};

using StreamMaker = std::function<Tokens(int index, int length)>;

// What a golden must hold to judge all of these.
Coverage coverage_of(const std::vector<ScenarioSpec>& specs, const StreamMaker& make_stream);

}  // namespace gfxcheck
