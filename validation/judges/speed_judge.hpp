#pragma once

#include "engine/engine.hpp"
#include "report/finding.hpp"
#include "report/speed.hpp"

namespace gfxcheck {

// `slow`, if the device is slower than the CPU or than the other build.
Findings judge_speed(const Speed& speed, const Device& device, const Settings& settings, bool is_users_model);

}  // namespace gfxcheck
