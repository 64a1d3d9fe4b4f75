#pragma once

#include "report/report.hpp"

namespace gfxcheck {

// What the failed cases have in common that the passed ones don't, as sentences.
std::vector<std::string> pattern_of_failures(const Report& report);

}  // namespace gfxcheck
