#pragma once

#include "engine/llama/build.hpp"

namespace gfxcheck::llama {

// What people call this build, such as "llama.cpp 0.7.0 (b11669)". `version_output` is what --version prints.
std::string label_of(const Build& build, const std::string& version_output);

}  // namespace gfxcheck::llama
