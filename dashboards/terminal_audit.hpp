#pragma once

#include "diagnosis/audit/audit.hpp"

namespace gfxcheck {

std::string terminal_audit(const audit::Audit& audit);

}  // namespace gfxcheck
