#pragma once

#include "golden/golden_maker.hpp"
#include "validation/script.hpp"

namespace gfxcheck {

// `source` is a GGUF file, or the name of a model in Ollama's store.
fs::path find_model(const std::string& source);

// A model to check: a canary, or one of the user's.
struct Subject {
  std::string name;
  Gguf model;
  std::string sha256;
  // Set for a canary.
  std::optional<uint64_t> seed;

  static Subject canary(const std::string& name, uint64_t seed, const Cache& cache);
  static Subject of_user(const std::string& source, const Cache& cache);

  // Why this model can't run the script, if it can't.
  std::optional<std::string> objection_to(const Script& script) const;
  // A tensor split gives each GPU whole KV heads, and whole blocks of each row that it cuts.
  size_t most_gpus_in_tensor_split() const;
  // For the scripts that it can run.
  GoldenOrder order_for(std::vector<Script> scripts) const;
};

}  // namespace gfxcheck
