#pragma once

#include "engine/llama/build.hpp"
#include "support/child_process.hpp"

// The way into a build, which is all that the tap does differently on each system.
namespace gfxcheck::llama {

// Why there is none, if its files already show that. It ends a sentence that has "because" before it.
std::string known_tap_obstacle(const Build& build);

// The server's command, changed so that the tap runs in it.
Command with_tap(Command command, const Build& build);

}  // namespace gfxcheck::llama
