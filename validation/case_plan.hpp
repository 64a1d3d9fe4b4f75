#pragma once

#include "validation/checked_model.hpp"

namespace gfxcheck {

// Cases that share one process.
struct CaseGroup {
  std::vector<std::string> devices;
  // With the settings that the engine will really use.
  std::vector<ScenarioSpec> specs;
  // If set, they are skipped, for this reason.
  std::optional<std::string> why_skipped;
};

struct ModelPlan {
  std::vector<CaseGroup> groups;
  // All that the golden has to judge. It ignores --only, so that one golden serves every such run.
  std::vector<ScenarioSpec> golden_specs;
};

bool is_selected(const std::vector<std::string>& only, const std::string& model, const std::string& scenario);

struct CaseChoice {
  std::vector<std::string> only;
  // Optional. Whether a case with these settings reaches an operation that --op names.
  std::function<bool(const Settings&)> reaches_operation;
};

// Each device in turn, and then the splits across all the GPUs.
ModelPlan plan_cases(const CheckedModel& model, const std::vector<ScenarioSpec>& specs, const Engine& engine,
                     const std::vector<Device>& devices, const CaseChoice& choice);

}  // namespace gfxcheck
