#pragma once

#include "engine/engine.hpp"
#include "validation/report.hpp"

namespace gfxcheck {

// Tiny kernels with exact answers. A wrong one is the fault of the driver or the device.
std::vector<std::string> probe_names();

// `result` names the probe as its scenario.
void run_probe_case(Instruments& instruments, CaseResult& result);

}  // namespace gfxcheck
