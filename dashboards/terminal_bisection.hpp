#pragma once

#include "runners/bisect/bisection.hpp"

namespace gfxcheck {

std::string terminal_bisection(const Bisection& bisection);

}  // namespace gfxcheck
