#pragma once

#include "host/inventory.hpp"
#include "report/json_output.hpp"

namespace gfxcheck {

// The "host" of a report, and of `gfxcheck doctor --json`.
void describe(JsonFields& fields, Inventory& host);

// For passing an inventory to another gfxcheck. It also has what tells one card from its twin, which a report
// leaves out.
void describe_with_addresses(JsonFields& fields, Inventory& host);

}  // namespace gfxcheck
