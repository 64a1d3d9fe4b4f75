#pragma once

#include "dashboards/terminal_lines.hpp"
#include "report/report.hpp"

namespace gfxcheck {

// A paragraph for each case that has a speed.
std::vector<Lines> speed_paragraphs(const Report& report);

}  // namespace gfxcheck
