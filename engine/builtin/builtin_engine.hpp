#pragma once

#include "engine/adapter.hpp"

namespace gfxcheck {

// Our own engine, on Vulkan, HIP, CUDA or the CPU. It runs in a child process, whose code is in worker/.
std::unique_ptr<Engine> make_builtin_engine(const EngineOptions& options);

const Adapter& builtin_adapter();

}  // namespace gfxcheck
