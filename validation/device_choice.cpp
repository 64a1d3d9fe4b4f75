#include "validation/device_choice.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "host/runtime.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

Finding no_device(const std::string& missing, const std::vector<Device>& usable, bool hides_software) {
  std::vector<std::string> names;
  names.reserve(usable.size());
  for (const Device& device : usable) {
    names.push_back(fmt::format("{} ({})", device.name, device.description));
  }
  Finding finding{finding_class::no_device, fmt::format("the engine offers no {}", missing)};
  if (!names.empty()) {
    finding.remedy = fmt::format("It offers {}.", join(names, ", "));
  } else if (hides_software) {
    finding.remedy = "It has only a software driver. Install the GPU's driver, or pass --allow-software.";
  } else {
    finding.remedy =
        "It would run on the CPU. Check that the build has a GPU back end, and that the driver is installed.";
  }
  return finding;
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

std::variant<std::vector<Device>, Finding> choose_devices(const std::vector<Device>& offered,
                                                          const DeviceRequest& request) {
  std::vector<Device> usable = offered;
  std::erase_if(usable, [&](const Device& device) {
    return !request.allow_software && is_software_device(device.description);
  });
  const bool hides_software = usable.size() < offered.size();
  if (request.names.empty()) {
    // As llama.cpp does, we leave an integrated GPU alone when there is a card.
    if (!std::ranges::all_of(usable, &Device::integrated)) {
      std::erase_if(usable, [](const Device& device) { return device.integrated; });
    }
    if (usable.empty()) {
      return no_device("GPU", usable, hides_software);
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
      return no_device("device " + name, usable, hides_software);
    }
    if (std::ranges::find(chosen, device->name, &Device::name) == chosen.end()) {
      chosen.push_back(*device);
    }
  }
  return chosen;
}

}  // namespace gfxcheck
