#pragma once

#include "engine/engine.hpp"
#include "report/report.hpp"

namespace gfxcheck {

// Tiny kernels with exact answers. A wrong one is the fault of the driver or the device.
std::vector<std::string> probe_names();

// `result` names the probe as its scenario.
void run_probe_case(DeviceProbes& device_probes, CaseResult& result);

}  // namespace gfxcheck
