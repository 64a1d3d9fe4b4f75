#pragma once

#include "host/inventory.hpp"
#include "report/json_output.hpp"

namespace gfxcheck {

// The "host" of a report, and of `gfxcheck doctor --json`.
void describe(JsonFields& fields, Inventory& host);

}  // namespace gfxcheck
