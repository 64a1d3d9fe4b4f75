#pragma once

#include "golden/canary.hpp"
#include "validation/device_choice.hpp"
#include "validation/golden_source.hpp"
#include "validation/speed/speed_runner.hpp"
#include "validation/suite.hpp"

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
  // Such as "MUL_MAT" or "MUL_MAT:q4_K". If there are any, only the cases that reach one are run.
  std::vector<std::string> operations;
  // The user's own text, and those of their models that read it.
  std::string prompt;
  std::vector<CheckedModel> prompted_models;
  // Engine processes at once. 0 leaves it to the machine.
  int jobs = 0;

  // Empty for the speed suite.
  Suite chosen_suite() const;
};

// Runs a suite, and saves the report as it goes. `report` holds what the caller knows about the run.
Report run_check(const Engine& engine, const CheckOptions& options, Report report, GoldenSource& goldens,
                 const Cache& cache, Progress& progress);

// The cases that it would have, in its order. One that does not apply is skipped, and the others are blank.
// If the engine does not offer the devices, they are the cases for the CPU.
std::vector<CaseResult> list_cases(const Engine& engine, const CheckOptions& options, const Cache& cache,
                                   Progress& progress);

}  // namespace gfxcheck
