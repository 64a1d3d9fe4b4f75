#include "validation/pattern.hpp"

#include <algorithm>
#include <functional>

#include "support/text.hpp"

namespace gfxcheck {
namespace {

using Names = std::vector<std::string>;
using Trait = std::function<std::string(const CaseResult&)>;

void add_once(Names& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) {
    names.push_back(name);
  }
}

// The values of `trait` that fail, if there is a value that never does.
Names failing_values(const Report& report, const Trait& trait) {
  Names failing;
  Names judged;
  for (const CaseResult& result : report.cases) {
    // Neither tells which models or settings give wrong results.
    if (result.model == probe_cases || result.scenario == speed_scenario) {
      continue;
    }
    if (result.status == Status::fail) {
      add_once(failing, trait(result));
    }
    if (result.status == Status::fail || result.status == Status::pass) {
      add_once(judged, trait(result));
    }
  }
  return failing.size() < judged.size() ? failing : Names();
}

// Only the models that fail somewhere count, since the others are right in every phase.
std::optional<std::string> pattern_of_phases(const Report& report) {
  Names failing_models;
  for (const CaseResult& result : report.cases) {
    if (result.status == Status::fail) {
      add_once(failing_models, result.model);
    }
  }
  bool right_prompt = false;
  bool wrong_prompt = false;
  bool wrong_decode = false;
  for (const CaseResult& result : report.cases) {
    for (const PhaseResult& phase :
         std::ranges::count(failing_models, result.model) != 0 ? result.phases : std::vector<PhaseResult>()) {
      const bool prompt = phase.name.ends_with("prompt");
      right_prompt |= prompt && !phase.first_wrong;
      wrong_prompt |= prompt && phase.first_wrong;
      wrong_decode |= phase.name.starts_with("decode") && phase.first_wrong;
    }
  }
  if (right_prompt && !wrong_prompt && wrong_decode) {
    return "Prompt processing is right, and one-token decoding is wrong.";
  }
  return std::nullopt;
}

}  // namespace

Names pattern_of_failures(const Report& report) {
  constexpr size_t most_listed = 4;
  Names sentences;
  if (const auto phases = pattern_of_phases(report)) {
    sentences.push_back(*phases);
  }
  const Names models = failing_values(report, &CaseResult::model);
  if (!models.empty() && models.size() <= most_listed) {
    sentences.push_back(fmt::format("Only {} {}; the other models are right.", join(models, ", "),
                                    models.size() == 1 ? "fails" : "fail"));
  }
  // An empty value is the usual setting, which singles nothing out.
  const std::vector<Trait> traits{
      [](const CaseResult& result) { return "on " + result.device; },
      [](const CaseResult& result) { return result.settings.flash_attention ? "with flash attention" : ""; },
      [](const CaseResult& result) {
        return result.settings.kv != KvType::f16 ? "with a quantised cache" : "";
      },
      [](const CaseResult& result) { return result.settings.sequences > 1 ? "with several sequences" : ""; }};
  for (const Trait& trait : traits) {
    if (const Names values = failing_values(report, trait); values.size() == 1 && !values.front().empty()) {
      sentences.push_back(fmt::format("It fails only {}.", values.front()));
    }
  }
  return sentences;
}

}  // namespace gfxcheck
