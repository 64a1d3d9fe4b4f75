#pragma once

#include "engine/engine.hpp"

namespace gfxcheck {

// Our own engine, on Vulkan, HIP, CUDA or the CPU. It runs in a child process, worker/.
std::unique_ptr<Engine> make_builtin_engine(const EngineOptions& options);

}  // namespace gfxcheck
