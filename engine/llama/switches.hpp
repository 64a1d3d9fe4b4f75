#pragma once

#include <set>

#include "engine/llama/build.hpp"

namespace gfxcheck::llama {

// What a build can do, as the strings in its own files show.

// The variables that each turn off one of the build's ways of computing on this device, as NAME=VALUE.
std::set<std::string> switches_in(const Build& build, const std::string& device);

// Whether one of its GPU back ends can split a model by rows.
bool has_row_split(const Build& build);

}  // namespace gfxcheck::llama
