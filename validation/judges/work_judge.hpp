#pragma once

#include "engine/engine.hpp"
#include "validation/finding.hpp"

namespace gfxcheck {

// Whether the devices that were asked for did the work. A CPU fallback matches a CPU golden
// perfectly, so it is a fault.
Findings judge_work(const Work& work, const Launch& launch);

}  // namespace gfxcheck
