#include "validation/judges/work_judge.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace gfxcheck {
namespace {

bool was_asked_for(const std::string& device, const Launch& launch) {
  return std::ranges::count(launch.devices, device) != 0;
}

std::optional<Finding> find_idle_device_in_split(const Work& work, const Launch& launch) {
  // In a row split, ggml credits the first device with what all of them compute.
  const bool credits_each = launch.settings.splits() && launch.settings.placement != Placement::row_split;
  // A model has to have more layers than there are devices to reach them all.
  const bool has_enough_layers = launch.model->dimension("block_count") >= std::ssize(launch.devices) - 1;
  const auto idle = std::ranges::find_if(
      launch.devices, [&](const std::string& device) { return !work.shares.contains(device); });
  if (!credits_each || !has_enough_layers || idle == launch.devices.end()) {
    return std::nullopt;
  }
  return Finding{finding_class::wrong_device, fmt::format("{} did no work in the split", *idle),
                 "Remove any flag that sets the split, and see the log for why the engine avoided it."};
}

}  // namespace

Evidence evidence_of(const Work& work, const Launch& launch) {
  double share = 0;
  for (const auto& [device, part] : work.shares) {
    share += was_asked_for(device, launch) ? part : 0;
  }
  // The shares of a split need not add up to exactly 1.
  constexpr double all = 0.9999;
  return {.proof = work.proof,
          .share = share > all ? 1 : share,
          .cpu_operations = was_asked_for(std::string(cpu_device), launch) ? Words() : work.cpu_operations};
}

Findings judge_work(const Work& work, const Launch& launch) {
  const std::string asked = join(launch.devices, ",");
  bool device_did_anything = false;
  for (const auto& [device, part] : work.shares) {
    if (was_asked_for(device, launch)) {
      device_did_anything = true;
    } else if (device != cpu_device) {
      return {{finding_class::wrong_device, fmt::format("{} did work that was meant for {}", device, asked),
               "Remove any flag or variable that chooses the engine's devices."}};
    }
  }
  const Evidence evidence = evidence_of(work, launch);
  const double share = *evidence.share;
  const bool is_about_offload = launch.settings.placement == Placement::partial_offload;
  const bool shared_with_cpu = launch.settings.cpu_may_help || is_about_offload;
  if (!device_did_anything || (share <= 0.5 && !shared_with_cpu)) {
    return {
        {finding_class::cpu_fallback,
         fmt::format("the CPU did {:.0f}% of the multiplications, in place of {}", 100 * (1 - share), asked),
         "The results say nothing about the GPU. See the log for why the engine avoided it."}};
  }
  if (const auto idle = find_idle_device_in_split(work, launch); idle && !shared_with_cpu) {
    return {*idle};
  }
  Findings warnings;
  if (share > 0 && share < 1 && !is_about_offload) {
    warnings.push_back(
        warning(finding_class::partial_offload,
                fmt::format("{} did {:.0f}% of the layers' weight multiplications, and the CPU did the rest",
                            asked, percentage_of(share))));
  }
  if (!shared_with_cpu && !evidence.cpu_operations.empty()) {
    warnings.push_back(warning(
        finding_class::partial_cpu_fallback,
        fmt::format("{} ran on the CPU, so the GPU's was not checked", join(evidence.cpu_operations, ", "))));
  }
  return warnings;
}

}  // namespace gfxcheck
