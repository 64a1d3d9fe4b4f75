#pragma once

#include "engine/engine.hpp"
#include "engine/llama/build.hpp"
#include "support/system.hpp"

namespace gfxcheck::llama {

// Drives the build through the tap, or through its own HTTP interface where the tap can't get in.
std::unique_ptr<Engine> make_engine(const Build& build, const EngineOptions& options);

// The same build, with every GPU hidden from it and none of the user's flags.
std::unique_ptr<Engine> make_cpu_engine(const Build& build, const EngineOptions& options);

}  // namespace gfxcheck::llama
