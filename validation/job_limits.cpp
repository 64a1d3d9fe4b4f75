#include "validation/job_limits.hpp"

#include <algorithm>

#include "host/runtime.hpp"

namespace gfxcheck {

JobLimits job_limits(const std::vector<Device>& devices, int asked, int cores,
                     std::optional<uint64_t> free_host_bytes) {
  // A driver's shader compiler takes most of this.
  constexpr uint64_t host_bytes_of_process = uint64_t{1} << 30U;
  // Half of what is free stays so, for other programs and for what our estimates miss.
  const uint64_t host = free_host_bytes.value_or(UINT64_MAX) / 2;
  JobLimits limits{static_cast<size_t>(asked > 0 ? asked : cores)};
  for (const Device& device : devices) {
    const bool is_cpu = device.name == cpu_device;
    const bool is_software = is_software_device(device.description);
    if (is_cpu || is_software || device.integrated) {
      // The processes themselves live in the same memory.
      limits.memory = std::min(limits.memory, host / 2);
    }
    if (device.free_bytes > 0) {
      limits.memory = std::min(limits.memory, device.free_bytes / 2);
    } else if (asked == 0 && !is_software) {
      // One engine on the CPU uses all the cores. On a GPU, we would have to guess what fits.
      limits.processes = 1;
    }
  }
  limits.processes = std::clamp<size_t>(host / host_bytes_of_process, 1, limits.processes);
  return limits;
}

}  // namespace gfxcheck
