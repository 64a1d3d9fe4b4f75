#pragma once

#include "dashboards/report_file.hpp"

namespace gfxcheck {

// Markdown, under the headings of llama.cpp's bug form. The description is left to the person.
std::string bug_report(const ReportFile& file);

}  // namespace gfxcheck
