#pragma once

#include "engine/builtin/gpu/gpu.hpp"

namespace gfxcheck {

// Throws if there is no loader. As in llama.cpp, software devices are listed only if there is no other.
std::unique_ptr<GpuDriver> load_vulkan(const fs::path& kernel_folder);

}  // namespace gfxcheck
