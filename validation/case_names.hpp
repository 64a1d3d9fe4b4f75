#pragma once

#include "validation/check.hpp"

namespace gfxcheck {

// Refuses an --only that matches no case, and says which cases have names like it. It needs no running
// engine.
void require_globs_to_match(const CheckOptions& options, const Capabilities& engine);

}  // namespace gfxcheck
