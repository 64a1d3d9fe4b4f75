#include "validation/suite.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "embedded/suites_json.hpp"
#include "golden/canary.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

using Json = nlohmann::ordered_json;

const Json& document() {
  static const Json parsed = Json::parse(embedded::suites_json, nullptr, true, /*ignore_comments=*/true);
  return parsed;
}

Json resolved_scenario(const std::string& name) {
  const Json& own = document().at("scenarios").at(name);
  Json scenario = own.contains("like") ? resolved_scenario(own["like"]) : Json::object();
  scenario.update(own);
  return scenario;
}

// The first of `choices` is the default.
template <class Choices>
auto choice_in(const Json& fields, const char* key, const Choices& choices) {
  const std::string name = fields.value(key, std::string(name_of(choices.front())));
  return choices.at(std::ranges::find(choices, name, [](auto choice) { return name_of(choice); }) -
                    choices.begin());
}

void add_specs(std::vector<ScenarioSpec>& specs, const Json& names) {
  for (const std::string name : names) {
    if (std::ranges::find(specs, name, &ScenarioSpec::name) == specs.end()) {
      specs.push_back(spec_named(name));
    }
  }
}

void add_entry(Suite& suite, const std::string& glob, const Json& scenarios) {
  if (glob == "--model") {
    return add_specs(suite.user_model_specs, scenarios);
  }
  if (glob == "--server") {
    return add_specs(suite.fixed_model_specs, scenarios);
  }
  if (glob == "--mmproj") {
    return add_specs(suite.projector_specs, scenarios);
  }
  bool matched = false;
  for (const auto& [name, recipe] : canary_recipes()) {
    if (recipe.projector.empty() ? matches_glob(glob, name) : glob == name) {
      const auto found = std::ranges::find(suite.canaries, name, &Suite::Canary::name);
      add_specs(
          (found != suite.canaries.end() ? *found : suite.canaries.emplace_back(Suite::Canary{name})).specs,
          scenarios);
      matched = true;
    }
  }
  if (!matched) {
    throw trouble("suites.json names {}, which is no canary. Report this as a bug.", glob);
  }
}

}  // namespace

ScenarioSpec spec_named(const std::string& name) {
  const Json fields = resolved_scenario(name);
  ScenarioSpec spec{.name = name,
                    .settings = {.micro_batch = fields.value("micro_batch", Settings().micro_batch),
                                 .unified_cache = fields.value("unified_cache", false),
                                 .flash_attention = fields.value("flash_attention", false),
                                 .kv = choice_in(fields, "cache", kv_types),
                                 .placement = choice_in(fields, "placement", placements),
                                 .unified_memory = fields.value("unified_memory", false),
                                 .f32_cache = fields.value("f32_cache", false)},
                    .runs = fields.value("runs", 1),
                    .otherwise = fields.value("otherwise", ""),
                    .needs_hardware = fields.value("needs_hardware", false)};
  for (const Json& step : fields.at("steps")) {
    spec.steps.push_back({step.value("phase", ""), step.value("tokens", std::vector<int>()),
                          step.value("logits", StepSpec().logits), step.value("times", 1),
                          step.value("detour", false), step.value("clear", false), step.value("generate", 0),
                          step.value("rejected", 0), step.value("save", false),
                          step.value("restore", false)});
    spec.settings.sequences =
        std::max(spec.settings.sequences, static_cast<int>(spec.steps.back().tokens.size()));
  }
  return spec;
}

std::vector<std::string> suite_names() {
  std::vector<std::string> names;
  for (const auto& entry : document().at("suites").items()) {
    names.push_back(entry.key());
  }
  return names;
}

bool suite_includes(const std::string& name, const std::string& part) {
  const Json& suites = document().at("suites");
  return name == part || (suites.contains(name) && suites[name].contains("includes") &&
                          suite_includes(suites[name]["includes"], part));
}

Suite load_suite(const std::string& name) {
  if (!document().at("suites").contains(name)) {
    throw bad_input("there is no suite named {}. Choose one of {}.", name, join(suite_names(), ", "));
  }
  const Json& fields = document()["suites"][name];
  Suite suite = fields.contains("includes") ? load_suite(fields["includes"]) : Suite();
  suite.checks_speed = fields.value("speed", suite.checks_speed);
  for (const Json& entry : fields.at("cases")) {
    for (const std::string glob : entry.at("models")) {
      add_entry(suite, glob, entry.at("scenarios"));
    }
  }
  return suite;
}

Suite load_suite_for_operations(const std::string& name, const std::vector<std::string>& operations) {
  Suite suite = load_suite(name);
  suite.checks_speed = false;
  Words brief;
  for (const auto& entry : document().at("for_operations").items()) {
    if (std::ranges::any_of(operations,
                            [&](const std::string& each) { return matches_glob(entry.key(), each); })) {
      brief.insert(brief.end(), entry.value().begin(), entry.value().end());
    }
  }
  for (const Suite::Canary& canary : load_suite(suite_names().back()).canaries) {
    for (const ScenarioSpec& spec : canary.specs) {
      if (std::ranges::count(brief, spec.name) != 0) {
        add_entry(suite, canary.name, Json::array({spec.name}));
      }
    }
  }
  return suite;
}

}  // namespace gfxcheck
