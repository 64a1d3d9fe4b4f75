#pragma once

#include "causes/bisect/bisection.hpp"

namespace gfxcheck {

std::string terminal_bisection(const Bisection& bisection);

}  // namespace gfxcheck
