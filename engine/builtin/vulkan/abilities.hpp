#pragma once

#include <array>
#include <optional>

#include <vulkan/vulkan_raii.hpp>

#include "engine/builtin/gpu/gpu.hpp"

namespace gfxcheck::vulkan {

// What a device offers that the kernels can use, less what GFXCHECK_VK_DISABLE takes away.
struct Abilities {
  GpuDescription description;
  bool is_software = false;
  uint32_t queue_family = 0;
  uint32_t lanes = 0;
  // Whether a pipeline can ask for whole subgroups, and for their size.
  bool full_subgroups = false;
  bool chooses_lanes = false;
  bool integer_dots = false;
  // The rows, columns and depth of one cooperative product.
  std::optional<std::array<uint32_t, 3>> matrix;

  // The folder of the kernels that were compiled for these.
  std::string flavour() const;
};

Abilities abilities_of(const vk::raii::Instance& instance, const vk::raii::PhysicalDevice& physical,
                       const fs::path& kernel_folder);

vk::raii::Device create_device(const vk::raii::PhysicalDevice& physical, const Abilities& abilities);

std::unique_ptr<Gpu> open_gpu(const vk::raii::PhysicalDevice& physical, const Abilities& abilities,
                              const fs::path& kernel_folder);

}  // namespace gfxcheck::vulkan
