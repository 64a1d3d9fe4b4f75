#pragma once

#include "host/inventory.hpp"
#include "report/json_output.hpp"

namespace gfxcheck {

// What is known to stop GPUs from working. All are warnings: only running an engine shows a fault.
Findings diagnose(const Inventory& inventory);

std::string doctor_json(const Inventory& inventory, const Findings& findings);

}  // namespace gfxcheck
