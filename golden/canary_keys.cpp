#include "golden/canary_keys.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gfxcheck {
namespace {

constexpr int context_length = 131072;

// Llama 3 slows the rotations whose wavelength is long. The head size is a power of two, so
// square roots alone give base^(2 / head_size), where std::pow would differ between libraries.
std::vector<float> llama3_divisors(const Recipe& recipe) {
  constexpr double original_context = 64;
  constexpr double factor = 8;
  constexpr double fast_turns = 4;
  double step = recipe.rope_base;
  for (int pairs = recipe.head_size / 2; pairs > 1; pairs /= 2) {
    step = std::sqrt(step);
  }
  std::vector<float> divisors;
  for (double wavelength = 2 * std::numbers::pi; std::ssize(divisors) < recipe.head_size / 2;
       wavelength *= step) {
    const double kept = std::clamp((original_context / wavelength - 1) / (fast_turns - 1), 0.0, 1.0);
    divisors.push_back(static_cast<float>(1 / ((1 - kept) / factor + kept)));
  }
  return divisors;
}

class KeyWriter {
public:
  KeyWriter(const Recipe& recipe, RandomModel& model) : recipe_(recipe), model_(model) {}

  void set_unless_replaced(const std::string& name, const KeyValue& value) {
    if (!recipe_.keys.contains(name)) {
      set(name, value);
    }
  }

  void set(const std::string& name, const KeyValue& value) {
    const std::string key = name.starts_with('/') ? name.substr(1) : model_.key(name);
    std::visit([&](const auto& typed) { write(key, typed); }, value);
  }

private:
  void write(const std::string& key, bool value) { model_.writer().set_flag(key, value); }
  void write(const std::string& key, int value) { model_.writer().set_count(key, value); }
  void write(const std::string& key, float value) { model_.writer().set_float(key, value); }
  template <class T>
  void write(const std::string& key, const std::vector<T>& values) {
    model_.writer().set_array(key, values);
  }

  const Recipe& recipe_;
  RandomModel& model_;
};

}  // namespace

void set_canary_keys(const Recipe& recipe, RandomModel& model) {
  KeyWriter keys(recipe, model);
  keys.set_unless_replaced("context_length", context_length);
  keys.set_unless_replaced("block_count", recipe.layers);
  keys.set_unless_replaced("embedding_length", recipe.width);
  keys.set_unless_replaced("feed_forward_length", recipe.inner_width);
  keys.set_unless_replaced("attention.head_count", recipe.heads);
  keys.set_unless_replaced("attention.head_count_kv", recipe.kv_heads);
  keys.set_unless_replaced("attention.key_length", recipe.head_size);
  keys.set_unless_replaced("attention.value_length", recipe.head_size);
  keys.set_unless_replaced("rope.dimension_count", recipe.head_size);
  keys.set_unless_replaced("rope.freq_base", recipe.rope_base);
  keys.set_unless_replaced("attention.layer_norm_rms_epsilon", 1e-5F);
  if (recipe.window != 0) {
    keys.set("attention.sliding_window", recipe.window);
  }
  if (recipe.experts != 0) {
    keys.set("expert_count", recipe.experts);
    keys.set("expert_used_count", recipe.active_experts);
    keys.set("expert_feed_forward_length", recipe.inner_width);
  }
  if (recipe.rope_scaling == "linear" || recipe.rope_scaling == "yarn") {
    constexpr int factor = 32;
    model.writer().set_text(model.key("rope.scaling.type"), recipe.rope_scaling);
    keys.set("rope.scaling.factor", recipe.rope_scaling == "yarn" ? float{factor} : 8.0F);
    keys.set("rope.scaling.original_context_length", context_length / factor);
  }
  for (const auto& [name, value] : recipe.keys) {
    keys.set(name, value);
  }
}

void set_projector_keys(const Recipe& recipe, RandomModel& projector) {
  KeyWriter keys(recipe, projector);
  projector.writer().set_text(projector.key("projector_type"), recipe.projector);
  keys.set("has_vision_encoder", true);
  keys.set("use_gelu", true);
  keys.set("vision.projection_dim", recipe.width);
  keys.set("vision.attention.layer_norm_epsilon", 1e-6F);
  for (const char* name : {"vision.image_mean", "vision.image_std"}) {
    projector.writer().set_array(projector.key(name), std::vector<float>(3, 0.5F));
  }
  for (const auto& [name, value] : recipe.projector_keys) {
    keys.set("vision." + name, value);
  }
}

std::vector<float> rope_divisors(const Recipe& recipe) {
  if (recipe.rope_scaling == "proportional") {
    // Gemma 4 rotates only the first quarter of the pairs.
    std::vector<float> divisors(recipe.head_size / 2, 1e30F);
    std::fill_n(divisors.begin(), divisors.size() / 4, 1.0F);
    return divisors;
  }
  return recipe.rope_scaling == "llama3" ? llama3_divisors(recipe) : std::vector<float>();
}

}  // namespace gfxcheck
