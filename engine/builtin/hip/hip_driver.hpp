#pragma once

#include "engine/builtin/gpu/gpu.hpp"

// HIP's module calls are those of CUDA's driver under other names, so one implementation serves both.
// Each throws if its library can't be loaded.
namespace gfxcheck {

std::unique_ptr<GpuDriver> load_hip(const fs::path& runtime, const fs::path& kernel_folder);
std::unique_ptr<GpuDriver> load_cuda(const fs::path& kernel_folder);

}  // namespace gfxcheck
