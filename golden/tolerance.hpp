#pragma once

#include "golden/golden.hpp"

namespace gfxcheck {

// How far a sound engine may be from one row of a golden. docs/tolerance.md gives the method.
struct Limits {
  // At least half of a phase's rows must have an error within this.
  float usual_error = 0;
  // No row may exceed these.
  float error = 0;
  float worst = 0;
  // Rounding moves this row so far that a limit on it could not tell garbage.
  bool too_noisy = false;
};

// The golden must have that cache type's track.
Limits limits_at(const Golden& golden, KvType cache, size_t row);

// The widest limit on one logit. It is for tokens that the golden has never seen.
float widest_logit_limit(const Golden& golden, KvType cache);

}  // namespace gfxcheck
