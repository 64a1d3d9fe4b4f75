#include "validation/case_names.hpp"

#include <algorithm>
#include <map>

#include "report/policy.hpp"
#include "validation/probes.hpp"
#include "validation/suite.hpp"

namespace gfxcheck {
namespace {

// Every id that a run of that suite might have, on any machine.
Words possible_case_ids(const std::string& suite_name, const CheckOptions& options,
                        const Capabilities& engine) {
  const bool is_bench = suite_name == speed_suite;
  const Suite suite = CheckOptions{.suite = suite_name, .operations = options.operations}.chosen_suite();
  Words ids{std::string(start_case), fmt::format("{}/{}", engine_cases, self_contained_scenario)};
  const auto add = [&](const std::string& model, const std::vector<ScenarioSpec>& specs) {
    for (const ScenarioSpec& spec : specs) {
      ids.push_back(model + "/" + spec.name);
      if (!spec.otherwise.empty()) {
        ids.push_back(model + "/" + spec.otherwise);
      }
    }
  };
  if (options.with_canaries) {
    for (const Suite::Canary& canary : suite.canaries) {
      add(canary.name, canary.specs);
    }
  }
  for (const CheckedModel& model : options.user_models) {
    add(model.name,
        is_bench ? std::vector<ScenarioSpec>{{speed_scenario}} : suite.specs_for_users(model.gguf));
    add(model.name, engine.can_be_started ? std::vector<ScenarioSpec>() : suite.fixed_model_specs);
    add(model.name, {{screening_scenario}});
    if (!options.prompt.empty() && model.gguf.projector() == nullptr) {
      add(model.name, {{own_prompt_scenario}, {std::string("flash-") + own_prompt_scenario}});
    }
  }
  if (is_bench ? options.user_models.empty() : suite.checks_speed && options.with_canaries) {
    for (const auto& [name, recipe] : speed_recipes()) {
      add(name, {{speed_scenario}, {screening_scenario}});
    }
  }
  for (const std::string& name : engine.has_probes && !is_bench ? probe_names() : Words()) {
    ids.push_back(fmt::format("{}/{}", probe_cases, name));
  }
  return ids;
}

bool matches_any(const std::string& glob, const Words& ids) {
  return std::ranges::any_of(ids, [&](const std::string& id) { return selects_case(glob, id); });
}

std::string advice_for(const std::string& glob, const CheckOptions& options, const Capabilities& engine) {
  constexpr size_t names_to_offer = 3;
  if (glob.starts_with(probe_cases) && !engine.has_probes) {
    return "Only the built-in engine has probes, so leave out --engine.";
  }
  Words suites{options.suite};
  if (options.suite != speed_suite) {
    std::ranges::copy(suite_names(), std::back_inserter(suites));
  }
  std::map<std::string, std::string> first_suite_of;
  Words all;
  for (const std::string& suite : suites) {
    for (const std::string& id : possible_case_ids(suite, options, engine)) {
      if (selects_case(glob, id)) {
        return fmt::format("The suite {0} has {1}, so add --suite {0}.", suite, id);
      }
      if (first_suite_of.emplace(id, suite).second && !id.ends_with(screening_scenario)) {
        all.push_back(id);
      }
    }
  }
  Words nearest = nearest_words(glob, all, names_to_offer);
  for (std::string& id : nearest) {
    id += fmt::format(" (in {})", first_suite_of[id]);
  }
  return fmt::format("The nearest names are {}.", join(nearest, ", "));
}

}  // namespace

void require_globs_to_match(const CheckOptions& options, const Capabilities& engine) {
  const Words ids = possible_case_ids(options.suite, options, engine);
  for (const std::string& glob : options.only) {
    if (!matches_any(glob, ids)) {
      throw bad_input("--only {} matches no case of the suite {}. {}", shell_quote(glob), options.suite,
                      advice_for(glob, options, engine));
    }
  }
}

}  // namespace gfxcheck
