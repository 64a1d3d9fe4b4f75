#pragma once

#include "engine/engine.hpp"
#include "report/case_result.hpp"

namespace gfxcheck {

// Whether the devices that were asked for did the work. A CPU fallback matches a CPU golden
// perfectly, so it is a fault.
Findings judge_work(const Work& work, const Launch& launch);

// The part of a case's evidence that the engine showed.
Evidence evidence_of(const Work& work, const Launch& launch);

}  // namespace gfxcheck
