#pragma once

#include "report/finding.hpp"

// What every view in a terminal is made of.
namespace gfxcheck {

using Lines = std::vector<std::string>;

inline constexpr std::string_view indent = "      ";

// Its evidence and its remedy.
void add_explanation(const Finding& finding, Lines& lines);

// Faults first, then warnings, each with its explanation.
Lines finding_lines(Findings findings);

// With a blank line between paragraphs, and no control characters.
std::string terminal_text(const std::vector<Lines>& paragraphs);

}  // namespace gfxcheck
