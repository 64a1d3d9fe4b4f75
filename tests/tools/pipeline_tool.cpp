// pipeline_tool KERNEL_FOLDER
//
// Compiles every pipeline on the first Vulkan device and runs none, which is all that RADV can do
// for a GPU that is not there.

#include "engine/builtin/vulkan/vulkan_driver.hpp"

int main(int /*count*/, char** arguments) {  // NOLINT(bugprone-exception-escape): its message is the result.
  using namespace gfxcheck;
  const std::unique_ptr<GpuDriver> driver = load_vulkan(arguments[1]);
  const GpuDescription device = driver->devices().at(0);
  if (!device.obstacle.empty()) {
    throw std::runtime_error(device.obstacle);
  }
  const std::unique_ptr<Gpu> gpu = driver->open(0);
  fmt::print("{} at {} lanes\n", device.description, gpu->lanes());
  for (const Kernel kernel : all_kernels()) {
    gpu->prepare(kernel);
    fmt::print("{} {}\n", name_of(kernel.name), kernel.variant);
  }
}
