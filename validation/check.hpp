#pragma once

#include "golden/canary.hpp"
#include "validation/device_choice.hpp"
#include "validation/golden_source.hpp"
#include "validation/speed/speed_runner.hpp"

namespace gfxcheck {

struct CheckOptions {
  std::string suite = "quick";
  std::vector<std::string> only;
  uint64_t seed = default_seed;
  DeviceRequest devices;
  // False for a server, which holds one model.
  bool with_canaries = true;
  std::vector<CheckedModel> user_models;
  // If set, the engine may load no ROCm library from outside this folder.
  std::optional<fs::path> self_contained_in;
  // The user says that the device is an emulator.
  bool is_emulated = false;
  // The folder for report.json and logs/.
  fs::path out;
  SpeedRequest speed;
  // For a server's model, after those that the suite has for any model of the user's.
  std::vector<ScenarioSpec> fixed_model_specs;
};

// Runs a suite, and saves the report after each case. `report` holds what the caller knows about the run.
Report run_check(const Engine& engine, const CheckOptions& options, Report report, GoldenSource& goldens,
                 const Cache& cache, Progress& progress);

}  // namespace gfxcheck
