#pragma once

#include "validation/script.hpp"

namespace gfxcheck {

// Which scenarios run on which models. It comes from suites.json.
struct Suite {
  struct Canary {
    std::string name;
    std::vector<Script> scripts;
  };
  std::vector<Canary> canaries;
  std::vector<Script> user_model_scripts;
  // Further ones for the model of a running server, where no canary can reach a long context.
  std::vector<Script> server_scripts;
  // On real GPUs.
  bool checks_speed = false;
};

Script script_named(const std::string& name);
std::vector<std::string> suite_names();
Suite load_suite(const std::string& name);
// Whether `name` is `part`, or has all its cases.
bool suite_includes(const std::string& name, const std::string& part);

}  // namespace gfxcheck
