#include "validation/judges/work_judge.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace gfxcheck {

Findings judge_work(const Work& work, const Launch& launch) {
  const Settings& settings = launch.settings;
  const std::string asked = join(launch.devices, ",");
  double share = 0;
  for (const auto& [device, part] : work.shares) {
    if (std::ranges::find(launch.devices, device) != launch.devices.end()) {
      share += part;
    } else if (device != cpu_device) {
      return {{finding_class::wrong_device, fmt::format("{} did work that was meant for {}", device, asked),
               "Remove any flag or variable that chooses the engine's devices."}};
    }
  }
  const bool shared_with_cpu = settings.cpu_may_help || settings.placement == Placement::partial_offload;
  if (share == 0 || (share <= 0.5 && !shared_with_cpu)) {
    return {
        {finding_class::cpu_fallback,
         fmt::format("the CPU did {:.0f}% of the multiplications, in place of {}", 100 * (1 - share), asked),
         "The results say nothing about the GPU. See the log for why the engine avoided it."}};
  }
  // In a row split, ggml credits the first device with what all of them compute.
  for (const std::string& device : settings.splits() && settings.placement != Placement::row_split
                                       ? launch.devices
                                       : std::vector<std::string>()) {
    // A model has to have more layers than there are devices to reach them all.
    const bool enough_layers = launch.model->dimension("block_count") >= std::ssize(launch.devices) - 1;
    if (!work.shares.contains(device) && enough_layers && !shared_with_cpu) {
      return {{finding_class::wrong_device, fmt::format("{} did no work in the split", device),
               "Remove any flag that sets the split, and see the log for why the engine avoided it."}};
    }
  }
  if (asked != cpu_device && !shared_with_cpu && !work.cpu_operations.empty()) {
    return {warning(
        finding_class::partial_cpu_fallback,
        fmt::format("{} ran on the CPU, so the GPU's was not checked", join(work.cpu_operations, ", ")))};
  }
  return {};
}

}  // namespace gfxcheck
