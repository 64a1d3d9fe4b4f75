#include "validation/device_choice.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "diagnosis/logs/log_reader.hpp"
#include "host/runtime.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

Finding absence_of(const std::string& missing, const std::vector<Device>& usable, const EngineInfo& info) {
  std::vector<std::string> names;
  names.reserve(usable.size());
  for (const Device& device : usable) {
    names.push_back(fmt::format("{} ({})", device.name, device.description));
  }
  Finding finding{finding_class::no_device, fmt::format("the engine offers no {}", missing)};
  if (!names.empty()) {
    finding.remedy = fmt::format("It offers {}. Choose among those with --device.", join(names, ", "));
  } else if (!info.devices.empty()) {
    finding.remedy = "It has only a software driver. Install the GPU's driver, or pass --allow-software.";
  } else {
    finding.remedy = info.no_gpu_remedy;
  }
  return finding;
}

Findings with_causes(Finding fault, const EngineInfo& info, const std::string& device) {
  Findings findings{std::move(fault)};
  for (const MissingLibrary& library : info.missing_libraries) {
    if (lower_case(device).starts_with(lower_case(library.backend))) {
      findings.push_back({finding_class::missing_library, library.message, library.remedy});
    }
  }
  append(findings, read_log(info.log));
  return findings;
}

void drop_unless_all(std::vector<Device>& devices, bool (*is_lesser)(const Device&)) {
  if (!std::ranges::all_of(devices, is_lesser)) {
    std::erase_if(devices, is_lesser);
  }
}

}  // namespace

void require_well_formed(const DeviceRequest& request) {
  for (const std::string& name : request.names) {
    if (!RE2::FullMatch(name, R"((?i)cpu|[a-z]+\d{1,3})")) {
      throw bad_input(
          "\"{}\" is not a device name. Use llama.cpp's names, such as Vulkan0, ROCm0, CUDA0 or CPU.", name);
    }
  }
}

std::variant<std::vector<Device>, Findings> choose_devices(const EngineInfo& info,
                                                           const DeviceRequest& request) {
  std::vector<Device> usable = info.devices;
  std::erase_if(usable, [&](const Device& device) {
    return !request.allow_software && is_software_device(device.description);
  });
  if (request.names.empty()) {
    // As llama.cpp does, we leave software alone when there is a GPU, and an integrated one when there is a
    // card.
    drop_unless_all(usable, [](const Device& device) { return !device.obstacle.empty(); });
    drop_unless_all(usable, [](const Device& device) { return is_software_device(device.description); });
    drop_unless_all(usable, [](const Device& device) { return device.integrated; });
    if (usable.empty()) {
      // Any GPU would have shown through Vulkan.
      return with_causes(absence_of("GPU", usable, info), info, "Vulkan");
    }
    return usable;
  }
  std::vector<Device> candidates = usable;
  candidates.push_back({std::string(cpu_device), "the CPU"});
  std::vector<Device> chosen;
  for (const std::string& name : request.names) {
    const auto device = std::ranges::find(candidates, lower_case(name),
                                          [](const Device& each) { return lower_case(each.name); });
    if (device == candidates.end()) {
      return with_causes(absence_of("device " + name, usable, info), info, name);
    }
    if (std::ranges::find(chosen, device->name, &Device::name) == chosen.end()) {
      chosen.push_back(*device);
    }
  }
  return chosen;
}

}  // namespace gfxcheck
