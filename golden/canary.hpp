#pragma once

#include <array>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "host/cache.hpp"

namespace gfxcheck {

using KeyValue = std::variant<bool, int, float, std::vector<int32_t>, std::vector<uint64_t>,
                              std::vector<bool>, std::vector<float>>;

// A small model with random weights, shaped to reach the kernels that real models reach.
struct Recipe {
  std::string architecture = "llama";
  std::string format = "F16";
  // If it differs from `format`.
  std::string expert_format;
  // If there are any, the layers' matrices take these in turn, as in a quantisation mix.
  std::vector<std::string> mixed_formats;
  int layers = 2;
  int width = 256;
  int heads = 4;
  int kv_heads = 2;
  int head_size = 64;
  int inner_width = 512;
  int vocabulary = 512;
  int experts = 0;
  int active_experts = 0;
  int window = 0;
  float rope_base = 10000;
  // none, linear, llama3, proportional or yarn.
  std::string rope_scaling = "none";
  // The standard deviation of attention scores, and the last layer's if that differs.
  float sharpness = 2;
  float last_sharpness = 0;
  // The size of the residual stream's values.
  float residual = 1;
  // The embeddings also serve as the output's weights.
  bool ties_output = false;
  // GGUF keys without the architecture's prefix. They add to those that the sizes above give, or replace
  // them. One that starts with "/" gets no prefix.
  std::map<std::string, KeyValue> keys;
  // Globs for the tensors that it has, among those that only some models of the architecture have.
  std::vector<std::string> optional_tensors;
  // A near-tie in an indexer would show a sound engine other keys. So its queries and keys are the same for
  // all tokens: 1 in this range of each head, and 0 elsewhere. RoPE then makes their scores fall steeply with
  // distance.
  std::array<int, 2> indexer_band{};
  // llama.cpp's name for the type of its projector, and that file's keys under "clip.vision". Most have none.
  std::string projector;
  std::map<std::string, KeyValue> projector_keys;

  bool has_optional_tensor(const std::string& name) const;
};

inline constexpr uint64_t default_seed = 1;

const std::map<std::string, Recipe>& canary_recipes();
// Models to time, which no suite's "*" stands for.
const std::map<std::string, Recipe>& speed_recipes();
// From either.
const Recipe& recipe_named(const std::string& name);

// The same recipe and seed give the same bytes on every machine.
// `redrawn` names one tensor to draw from another seed, which shows whether that tensor matters.
// A projector goes beside the model.
void write_canary(const Recipe& recipe, uint64_t seed, const fs::path& path, std::string_view redrawn = {});
// Empty if the recipe has none.
fs::path projector_beside(const fs::path& path, const Recipe& recipe);

struct CanaryFile {
  fs::path path;
  fs::path projector;
  // For two files, the digest of their digests.
  std::string sha256;
};

// Writes it unless the cache holds it undamaged.
CanaryFile cached_canary(const std::string& name, uint64_t seed, const Cache& cache);

}  // namespace gfxcheck
