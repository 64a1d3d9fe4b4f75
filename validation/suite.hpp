#pragma once

#include "model/gguf.hpp"
#include "validation/scenario_spec.hpp"

namespace gfxcheck {

// Which scenarios run on which models. It comes from suites.json.
struct Suite {
  struct Canary {
    std::string name;
    std::vector<ScenarioSpec> specs;
  };
  std::vector<Canary> canaries;
  std::vector<ScenarioSpec> user_model_specs;
  // Further ones for the model of a running server, where no canary can reach a long context.
  std::vector<ScenarioSpec> fixed_model_specs;
  // For a user's model with its projector.
  std::vector<ScenarioSpec> projector_specs;
  // On real GPUs.
  bool checks_speed = false;

  const std::vector<ScenarioSpec>& specs_for_users(const Gguf& model) const {
    return model.projector() != nullptr ? projector_specs : user_model_specs;
  }
};

ScenarioSpec spec_named(const std::string& name);
std::vector<std::string> suite_names();
Suite load_suite(const std::string& name);
// For --op: the suite, and the briefest cases of every canary of any suite. It has no speed check.
Suite load_suite_for_operations(const std::string& name, const std::vector<std::string>& operations);
// Whether `name` is `part`, or has all its cases.
bool suite_includes(const std::string& name, const std::string& part);

}  // namespace gfxcheck
