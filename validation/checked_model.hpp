#pragma once

#include "golden/golden_maker.hpp"
#include "validation/scenario_spec.hpp"

namespace gfxcheck {

// `source` is a GGUF file, or the name of a model in Ollama's store.
fs::path find_model(const std::string& source);

// A model to check: a canary, or one of the user's.
struct CheckedModel {
  std::string name;
  Gguf gguf;
  std::string sha256;
  // Set for a canary.
  std::optional<uint64_t> seed;
  // If there are any, the model reads these tokens before the fixed text.
  Tokens prompt;

  static CheckedModel canary(const std::string& name, uint64_t seed, const Cache& cache);
  static CheckedModel of_user(const std::string& source, const Cache& cache);
  // The same model as one that sees pictures, under another name.
  CheckedModel with_projector(const std::string& source, const Cache& cache) const;
  // These two keep the name, and get another digest, since they need another golden.
  CheckedModel with_adjustments(const std::vector<std::string>& flags, const Cache& cache) const;
  CheckedModel with_prompt(Tokens tokens) const;

  // Why this model can't run the scenario, if it can't.
  std::optional<std::string> why_cannot_run(const ScenarioSpec& spec) const;
  // A tensor split gives each GPU whole KV heads, and whole blocks of each row that it cuts.
  size_t most_gpus_in_tensor_split() const;
  // What a golden must hold for those of the scenarios that this model can run.
  GoldenOrder order_for(std::vector<ScenarioSpec> specs) const;
};

// What the cases of a user's model are called.
std::string model_name_of(const fs::path& file);

}  // namespace gfxcheck
