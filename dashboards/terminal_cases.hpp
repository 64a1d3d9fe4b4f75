#pragma once

#include "dashboards/terminal_lines.hpp"
#include "report/comparison.hpp"

// Views with a line for each case.
namespace gfxcheck {

// For --list.
std::string terminal_case_list(const std::vector<CaseResult>& cases);
// Each judged case's share of its limit, the largest first.
Lines margin_lines(const Report& report);
std::string terminal_comparison(const std::vector<CaseComparison>& cases);

}  // namespace gfxcheck
