#pragma once

#include "engine/llama/launcher.hpp"

namespace gfxcheck::llama {

struct BuildInfo {
  EngineInfo info;
  // Whether one of its devices can split a model by rows. Only the tap can tell.
  std::optional<bool> splits_rows;
};

// Asks a build, whose flags the launcher has learnt, for its devices and libraries. If the tap can't get in,
// this sets the build's tap_obstacle.
BuildInfo read_build_info(const Launcher& launcher);

struct MissingKernel {
  std::string device;
  uint32_t format_id;
  bool is_for_experts;

  auto operator<=>(const MissingKernel&) const = default;
};

// What the devices tell the tap that they can't multiply by, among the optional formats that the build knows.
std::set<MissingKernel> read_missing_kernels(const Launcher& launcher);

}  // namespace gfxcheck::llama
