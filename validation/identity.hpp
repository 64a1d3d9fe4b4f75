#pragma once

#include "engine/engine.hpp"
#include "report/report.hpp"

// What really stood behind an engine's devices. Whatever can't be shown is left empty.
namespace gfxcheck {

inline constexpr const char* software_gpu = "software";

struct DeviceIdentity {
  // The GPU's name. It is the same through any engine and back end, and can be a file's name. Empty for the
  // CPU.
  std::string gpu;
  // The gfx target of the card itself, whatever an override makes the runtime say.
  std::string gfx;
  // The Vulkan driver.
  std::string driver;
  std::string driver_version;
};

std::string gpu_name(const AmdGpu& gpu);

DeviceIdentity identify(const Device& device, const EngineInfo& info, const Inventory& host);

// `is_emulated` is the user's own word that the device is an emulator.
DeviceRecord record_of(const Device& device, const EngineInfo& info, const Inventory& host, bool is_emulated);

// The HIP runtime among an engine's libraries.
std::optional<fs::path> loaded_hip_runtime(const EngineInfo& info);

// Null if it loaded none.
const RocmInstall* loaded_rocm(const EngineInfo& info, const Inventory& host);

// The version that the install records. Without one, the version that the runtime gives, or else that in its
// file's name.
std::string version_of(const RocmInstall& install);

}  // namespace gfxcheck
