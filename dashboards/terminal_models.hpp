#pragma once

#include "dashboards/terminal_lines.hpp"
#include "report/report.hpp"

// What a summary says to someone who came with a model that writes gibberish.
namespace gfxcheck {

bool has_suspect_model(const Report& report);

// The prompt, what the engine wrote and, if it is known, what the reference writes.
void add_text(const TextResult& text, Lines& lines);

// For each of the user's models: their prompt's answer, signs of damage, or else what is left to try.
std::vector<Lines> model_paragraphs(const Report& report);

}  // namespace gfxcheck
