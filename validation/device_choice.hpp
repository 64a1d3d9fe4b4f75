#pragma once

#include "engine/engine.hpp"
#include "report/finding.hpp"

namespace gfxcheck {

struct DeviceRequest {
  // Empty for the GPUs that the engine would pick itself.
  std::vector<std::string> names;
  bool allow_software = false;
};

// Refuses a name that no engine could offer.
void require_well_formed(const DeviceRequest& request);

// The devices to check, or the fault no-device and what the engine's info shows of its cause.
std::variant<std::vector<Device>, Findings> choose_devices(const EngineInfo& info,
                                                           const DeviceRequest& request);

}  // namespace gfxcheck
