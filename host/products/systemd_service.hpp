#pragma once

#include "support/system.hpp"

namespace gfxcheck {

// The variables that a system service's Environment= and EnvironmentFile= lines set, with those of its
// drop-ins. `name` has no ".service". Files that may not be read are left out.
Environment service_environment(const fs::path& root, const std::string& name);

}  // namespace gfxcheck
