#pragma once

#include <string_view>

#include <vulkan/vulkan_core.h>

#include "spirv_module.hpp"

// Today's llama.cpp exports no names of shaders, and one shader may serve many formats. But with
// GGML_VK_DEBUG_MARKERS it names each pipeline just after making it. A pipeline whose name is chosen
// gets a miscompiled twin, which is bound in its place.
namespace gfxcheck::faults {

void remember_shader(VkShaderModule module, std::span<const Word> code);

// Our version of a device's function, or null if we leave it alone.
PFN_vkVoidFunction named_pipeline_function(VkDevice device, std::string_view name);

}  // namespace gfxcheck::faults
