#pragma once

#include "host/inventory.hpp"
#include "report/finding.hpp"

namespace gfxcheck {

std::string terminal_doctor(const Inventory& inventory, const Findings& findings);

}  // namespace gfxcheck
