#include "validation/device_choice.hpp"

#include <gmock/gmock.h>

namespace gfxcheck {
namespace {

using testing::ElementsAre;

const Device integrated{"Vulkan0", "AMD Radeon Graphics", true};
const Device card{"Vulkan1", "AMD Radeon RX 7900 XTX"};
const Device software{"Vulkan2", "llvmpipe (LLVM 15.0.6, 256 bits)"};

std::vector<std::string> chosen(const std::vector<Device>& offered, const DeviceRequest& request = {}) {
  const auto choice = choose_devices({.devices = offered}, request);
  if (const auto* faults = std::get_if<Findings>(&choice)) {
    return classes_of(*faults, Severity::fault);
  }
  std::vector<std::string> names;
  std::ranges::transform(std::get<0>(choice), std::back_inserter(names), &Device::name);
  return names;
}

TEST(DeviceChoice, PrefersCardsThenAnIntegratedGpu) {
  EXPECT_THAT(chosen({integrated, card, software}), ElementsAre("Vulkan1"));
  EXPECT_THAT(chosen({integrated, software}), ElementsAre("Vulkan0"));
}

TEST(DeviceChoice, TakesSoftwareOnlyWhenAllowed) {
  EXPECT_THAT(chosen({software}, {.names = {"Vulkan2"}}), ElementsAre("no-device"));
  EXPECT_THAT(chosen({software}, {.allow_software = true}), ElementsAre("Vulkan2"));
  EXPECT_THAT(chosen({integrated, software}, {.allow_software = true}), ElementsAre("Vulkan0"));
}

TEST(DeviceChoice, TakesNamesInAnyCaseOnce) {
  EXPECT_THAT(chosen({integrated, card}, {.names = {"vulkan0", "cpu", "Vulkan0"}}),
              ElementsAre("Vulkan0", "CPU"));
}

}  // namespace
}  // namespace gfxcheck
