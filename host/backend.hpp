#pragma once

#include <string>
#include <string_view>
#include <vector>

// The back ends, by what their devices' names start with.
namespace gfxcheck::backend {

inline constexpr const char* vulkan = "Vulkan";
inline constexpr const char* rocm = "ROCm";
inline constexpr const char* cuda = "CUDA";
inline constexpr const char* cpu = "CPU";

// ROCm, from rocm1. One that we don't know stays as it is spelt.
std::string of_device(std::string_view name);

// 1, from ROCm1. 0 if it has no number.
size_t index_of_device(std::string_view name);

// ROCm0 and ROCm1, from Meta(ROCm0,ROCm1), which is ggml's one device for a tensor split. Else the device
// itself.
std::vector<std::string> devices_behind(std::string_view name);

// ROCm, from libggml-hip.so or ggml-hip.dll. Empty unless the file is ggml's code for a kind of GPU.
std::string of_library(std::string_view file_name);

}  // namespace gfxcheck::backend
