#include "validation/checked_model.hpp"

#include <algorithm>
#include <limits>

#include <re2/re2.h>

#include "engine/factory.hpp"
#include "golden/canary.hpp"
#include "golden/token_streams.hpp"
#include "host/ollama_store.hpp"
#include "host/packages.hpp"
#include "support/http.hpp"
#include "support/sha256.hpp"

namespace gfxcheck {
namespace {

// A split model's digest is that of its parts' digests.
std::string digest_of(const Gguf& model, const Cache& cache) {
  std::string digests;
  for (const fs::path& part : model.paths()) {
    digests += cache.sha256_of(part);
  }
  return model.paths().size() == 1 ? digests : sha256(bytes_of(digests));
}

}  // namespace

fs::path find_model(const std::string& source) {
  const std::optional<fs::path> path =
      fs::exists(source) ? source : find_ollama_model(source, ollama_stores());
  if (!path) {
    throw bad_input(
        "there is no model at {}. Give a GGUF file, or the name of a model that Ollama has pulled.", source);
  }
  return *path;
}

std::string model_name_of(const fs::path& file) {
  std::string name = file.filename().string();
  RE2::Replace(&name, R"((-\d{5}-of-\d{5})?\.(?i:gguf)$)", "");
  return name;
}

CheckedModel CheckedModel::canary(const std::string& name, uint64_t seed, const Cache& cache) {
  const CanaryFile file = cached_canary(name, seed, cache);
  return {name, Gguf(file.path, file.projector), file.sha256, seed};
}

CheckedModel CheckedModel::of_user(const std::string& source, const Cache& cache) {
  const bool is_fetched = is_url(source) || !Source::parse(source).sha256.empty();
  const fs::path file = is_fetched ? single_file(source, cache) : find_model(source);
  CheckedModel model{model_name_of(is_fetched ? file : fs::path(source)), Gguf(file)};
  model.sha256 = digest_of(model.gguf, cache);
  return model;
}

CheckedModel CheckedModel::with_projector(const std::string& source, const Cache& cache) const {
  if (!fs::is_regular_file(source)) {
    throw bad_input("there is no projector at {}. Give --mmproj the model's mmproj file.", source);
  }
  CheckedModel model{name + "-vision", Gguf(gguf.paths().front(), source),
                     gfxcheck::sha256(bytes_of(sha256 + cache.sha256_of(source)))};
  model.gguf.adjust(gguf.adjustments());
  return model;
}

CheckedModel CheckedModel::with_adjustments(const Words& flags, const Cache& cache) const {
  std::string identity = sha256 + shell_command(flags);
  for (const fs::path& file : files_of_adjustments(flags)) {
    identity += cache.sha256_of(file);
  }
  CheckedModel model{name, gguf, gfxcheck::sha256(bytes_of(identity))};
  model.gguf.adjust(flags);
  return model;
}

CheckedModel CheckedModel::with_prompt(Tokens tokens) const {
  return {name, gguf, gfxcheck::sha256(bytes_of(sha256 + " with a prompt")), std::nullopt, std::move(tokens)};
}

std::optional<std::string> CheckedModel::why_cannot_run(const ScenarioSpec& spec) const {
  constexpr int cache_block = 32;
  if (spec.settings.kv != KvType::f16 && (gguf.head_size() == 0 || gguf.head_size() % cache_block != 0)) {
    return fmt::format("A quantised cache needs a head size that is a multiple of {}.", cache_block);
  }
  if (spec.settings.placement == Placement::tensor_split && most_gpus_in_tensor_split() < 2) {
    return "The model is too narrow for a tensor split: each GPU needs a KV head and a block of each row.";
  }
  if (const auto trained = gguf.dimension("context_length");
      trained && spec.with_tokens().length() > *trained) {
    return fmt::format("The model's context holds only {} tokens.", *trained);
  }
  return std::nullopt;
}

size_t CheckedModel::most_gpus_in_tensor_split() const {
  size_t most = gguf.dimension("attention.head_count_kv").value_or(std::numeric_limits<int>::max());
  for (const auto& [tensor_name, tensor] : gguf.tensors()) {
    if (tensor.format != nullptr &&
        RE2::PartialMatch(std::string(tensor_name), R"(\.(attn_output|ffn_down\w*)\.weight$)")) {
      most = std::min(most, tensor.columns() / tensor.format->block_values);
    }
  }
  return most;
}

GoldenOrder CheckedModel::order_for(std::vector<ScenarioSpec> specs) const {
  std::erase_if(specs, [&](const ScenarioSpec& spec) { return why_cannot_run(spec).has_value(); });
  return {
      &gguf, sha256, seed ? RowForm::whole : RowForm::compact, coverage_of(specs, [&](int index, int length) {
        Tokens tokens = seed ? random_stream(gguf, *seed, index, length) : prose_stream(gguf, index, length);
        std::copy_n(prompt.begin(), std::min(prompt.size(), tokens.size()), tokens.begin());
        return tokens;
      })};
}

}  // namespace gfxcheck
