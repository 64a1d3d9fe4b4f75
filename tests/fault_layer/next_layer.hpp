#pragma once

#include <vulkan/vulkan_core.h>

namespace gfxcheck::faults {

// A device's function in the layer below ours, or in the driver.
PFN_vkVoidFunction next_function(VkDevice device, const char* name);

template <class Function>
Function next_as(VkDevice device, const char* name) {
  return reinterpret_cast<Function>(next_function(device, name));
}

}  // namespace gfxcheck::faults
