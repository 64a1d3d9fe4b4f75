#pragma once

#include "engine/engine.hpp"
#include "engine/llama/build.hpp"

namespace gfxcheck::llama {

inline constexpr Capabilities llama_capabilities{
    .has_own_files = true, .makes_goldens = true, .takes_llama_flags = true};

// Drives the build through the tap, or through its own HTTP interface where the tap can't get in.
std::unique_ptr<Engine> make_llama_engine(const Build& build, const EngineOptions& options);

}  // namespace gfxcheck::llama
