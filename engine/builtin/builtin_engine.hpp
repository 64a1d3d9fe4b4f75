#pragma once

#include "engine/engine.hpp"

namespace gfxcheck {

// Our own engine, on Vulkan, HIP, CUDA or the CPU. It runs in a child process, worker/.
std::unique_ptr<Engine> make_builtin_engine(const EngineOptions& options);

// The built-in engine as another engine's control: in the same environment, without that engine's flags.
std::unique_ptr<Engine> make_control(const EngineOptions& options);

// The control's devices that are the other engine's `device`. That of the same name or back end comes first.
std::vector<Device> devices_like(const Device& device, const Survey& control);

}  // namespace gfxcheck
