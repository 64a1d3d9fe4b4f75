#pragma once

#include "validation/case_runner.hpp"
#include "validation/speed/workload.hpp"

namespace gfxcheck {

struct SpeedRequest {
  // Empty or 0 for the defaults.
  std::vector<int> depths;
  int rounds = 0;
  // A build to compare with, or null.
  const Engine* against = nullptr;
  // False for a server that we did not start, which can't be moved to the CPU.
  bool tries_cpu = true;
  // Nothing if it can't be measured.
  std::function<std::optional<double>(const Device&)> bandwidth_of;
};

struct SpeedCase {
  const CheckedModel& model;
  Device device;
  Workload workload;
  GoldenAndReference expected;
  // How many rates the whole run compares with the other build's.
  size_t comparisons = 1;
};

// `result` comes with the settings to use. It gets a speed only if every run that was timed was right.
void run_speed_case(const Engine& engine, const SpeedRequest& request, const SpeedCase& job,
                    CaseResult& result);

// It measures through the control's device of the same description.
std::optional<double> measure_bandwidth_of(const Device& device, const Engine& control);

}  // namespace gfxcheck
