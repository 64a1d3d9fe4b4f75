#pragma once

#include "host/inventory.hpp"

// Drivers crash and hang, so a small program of its own, host/probe/, loads each one.
namespace gfxcheck {

RocmInstall ask_hip(const fs::path& runtime, Environment environment, double timeout_seconds);
VulkanInventory ask_vulkan(const Environment& environment, double timeout_seconds);

}  // namespace gfxcheck
