#pragma once

#include <map>

#include "dashboards/sharing/private_words.hpp"
#include "report/json_output.hpp"

// Taking what is private out of a report.
namespace gfxcheck {

// How many of each kind, such as "user", were taken out.
using Removals = std::map<std::string, size_t>;

// It also learns private words from the report itself, which may be from another machine. Each
// becomes a placeholder such as <user>. A second time changes nothing.
Removals scrub(Json& report, PrivateWords known);

}  // namespace gfxcheck
