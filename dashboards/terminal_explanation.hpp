#pragma once

#include "diagnosis/logs/log_reader.hpp"

namespace gfxcheck {

std::string terminal_explanation(const Explanation& explanation);

}  // namespace gfxcheck
