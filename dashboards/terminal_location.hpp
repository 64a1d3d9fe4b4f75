#pragma once

#include "causes/locate/location.hpp"

namespace gfxcheck {

// Of a location that has a failure.
std::string terminal_location(const Location& location, const fs::path& folder);

}  // namespace gfxcheck
