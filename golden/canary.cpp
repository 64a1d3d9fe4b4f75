#include "golden/canary.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "golden/random_model.hpp"
#include "model/architecture.hpp"

// The gains here are chosen so that every tensor moves the logits far more than rounding does.
namespace gfxcheck {
namespace {

constexpr int context_length = 131072;

// Far from 0 and of either sign, so that no stand-in value passes for it.
float signed_unit(Random& random) {
  const float size = random.between(0.6F, 1.35F);
  return random.sign() * size;
}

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

// A near-tie in a router would send a sound engine to another expert. So the first `experts`
// values of each embedding are reserved: they hold a clear vote for that token's experts, no layer
// writes to them, and each router reads them in an order of its own.
class CanaryWriter {
public:
  CanaryWriter(const Recipe& recipe, const Architecture& architecture, uint64_t seed,
               std::string_view redrawn)
      : recipe_(recipe),
        architecture_(architecture),
        width_(recipe.width),
        reserved_(recipe.experts),
        model_(recipe.architecture, seed, redrawn) {}

  void write(const fs::path& path) {
    add_sizes();
    add_rope_scaling();
    model_.add_vocabulary(recipe_.vocabulary);
    add_embeddings();
    for (int layer = 0; layer < recipe_.layers; ++layer) {
      prefix_ = fmt::format("blk.{}.", layer);
      const bool special = layer + 1 == recipe_.layers && recipe_.last_sharpness != 0;
      add_attention(special ? recipe_.last_sharpness : recipe_.sharpness);
      add_norm(std::string(architecture_.feed_forward_norm), width_, 1, reserved_);
      if (recipe_.experts != 0) {
        add_experts();
      } else {
        add_feed_forward();
      }
      if (architecture_.post_norms) {
        // Any larger, and tokens grow so alike that late layers' queries and keys stop mattering.
        const float branch = 0.3F * recipe_.residual;
        add_norm("post_attention_norm", width_, branch);
        add_norm("post_ffw_norm", width_, branch);
      }
    }
    prefix_.clear();
    add_norm("output_norm", width_, 1);
    // Never tied to the embeddings: that makes one logit so large that it hides the rest.
    add_matrix("output", {width_, size(recipe_.vocabulary), 1, 1}, 3);
    model_.writer().write(path);
  }

private:
  static uint64_t size(int count) { return static_cast<uint64_t>(count); }
  void set_count(std::string_view key, int value) { model_.writer().set_count(model_.key(key), value); }
  void set_float(std::string_view key, float value) { model_.writer().set_float(model_.key(key), value); }

  void add_sizes() {
    set_count("context_length", context_length);
    set_count("block_count", recipe_.layers);
    set_count("embedding_length", recipe_.width);
    set_count("feed_forward_length", recipe_.inner_width);
    set_count("attention.head_count", recipe_.heads);
    set_count("attention.head_count_kv", recipe_.kv_heads);
    set_count("attention.key_length", recipe_.head_size);
    set_count("attention.value_length", recipe_.head_size);
    set_count("rope.dimension_count", recipe_.head_size);
    set_float("rope.freq_base", recipe_.rope_base);
    set_float("attention.layer_norm_rms_epsilon", 1e-5F);
    if (recipe_.window != 0) {
      set_count("attention.sliding_window", recipe_.window);
    }
    if (recipe_.experts != 0) {
      set_count("expert_count", recipe_.experts);
      set_count("expert_used_count", recipe_.active_experts);
      set_count("expert_feed_forward_length", recipe_.inner_width);
    }
  }

  void add_rope_scaling() {
    if (recipe_.rope_scaling == "llama3") {
      model_.add_values(
          "rope_freqs.weight", {size(recipe_.head_size / 2), 1, 1, 1}, "F32",
          [divisors = llama3_divisors(recipe_)](Random&, size_t, size_t pair) { return divisors[pair]; });
    } else if (recipe_.rope_scaling != "none") {
      constexpr int factor = 32;
      model_.writer().set_text(model_.key("rope.scaling.type"), recipe_.rope_scaling);
      set_float("rope.scaling.factor", recipe_.rope_scaling == "yarn" ? factor : 8);
      set_count("rope.scaling.original_context_length", context_length / factor);
    }
  }

  void add_embeddings() {
    const float scale =
        recipe_.residual / (architecture_.scales_embeddings ? std::sqrt(static_cast<float>(width_)) : 1);
    std::vector<int> ranks(reserved_);
    std::iota(ranks.begin(), ranks.end(), 0);
    model_.add_values(
        "token_embd.weight", {width_, size(recipe_.vocabulary), 1, 1}, "F16",
        [scale, ranks, active = recipe_.active_experts](Random& random, size_t, size_t column) mutable {
          if (column == 0) {
            random.shuffle(ranks);
          }
          if (column >= ranks.size()) {
            return scale * random.bell();
          }
          return scale * (ranks[column] < active ? random.between(3, 4.5F) : random.between(-4, -3));
        });
  }

  void add_attention(float sharpness) {
    const uint64_t query_width = size(recipe_.heads * recipe_.head_size);
    const uint64_t key_width = size(recipe_.kv_heads * recipe_.head_size);
    const bool biased = architecture_.query_key_value_biases;
    const float score_gain = std::sqrt(sharpness);
    // Biases make up a share of the size.
    const float gain = architecture_.head_norms ? 1 : score_gain * (biased ? 0.8F : 1);
    add_norm("attn_norm", width_, 1);
    add_matrix("attn_q", {width_, query_width, 1, 1}, gain);
    add_matrix("attn_k", {width_, key_width, 1, 1}, gain);
    add_matrix("attn_v", {width_, key_width, 1, 1}, 1);
    add_matrix("attn_output", {query_width, width_, 1, 1}, 2, reserved_);
    if (biased) {
      add_bias("attn_q", {query_width, 1, 1, 1}, 0.6F * score_gain);
      add_bias("attn_k", {key_width, 1, 1, 1}, 0.6F * score_gain);
      add_bias("attn_v", {key_width, 1, 1, 1}, 0.4F);
    }
    if (architecture_.other_biases) {
      add_bias("attn_output", {width_, 1, 1, 1}, 0.5F, reserved_);
    }
    if (architecture_.head_norms) {
      add_norm("attn_q_norm", size(recipe_.head_size), score_gain);
      add_norm("attn_k_norm", size(recipe_.head_size), score_gain);
    }
    if (architecture_.attention_sinks) {
      // Near the logarithm of the keys' total weight, so that a sink takes a real share.
      model_.add_values(prefix_ + "attn_sinks.weight", {size(recipe_.heads), 1, 1, 1}, "F32",
                        [](Random& random, size_t, size_t) { return 5.5F + 2.5F * signed_unit(random); });
    }
  }

  void add_feed_forward() {
    const uint64_t inner = size(recipe_.inner_width);
    add_matrix("ffn_gate", {width_, inner, 1, 1}, 1);
    add_matrix("ffn_up", {width_, inner, 1, 1}, 1);
    add_matrix("ffn_down", {inner, width_, 1, 1}, 1.5F);
  }

  void add_experts() {
    const uint64_t inner = size(recipe_.inner_width);
    std::vector<size_t> order(reserved_);
    std::iota(order.begin(), order.end(), 0);
    model_.add_values(prefix_ + "ffn_gate_inp.weight", {width_, reserved_, 1, 1}, "F32",
                      [order](Random& random, size_t expert, size_t column) mutable {
                        if (expert == 0 && column == 0) {
                          random.shuffle(order);
                        }
                        return column == order[expert] ? 1.5F : 0.01F * random.bell();
                      });
    // Large enough to reach the clamp, where there is one.
    const float gain = architecture_.activation == Activation::clamped_swiglu ? 3 : 1;
    const float down_gain = std::sqrt(static_cast<float>(recipe_.active_experts)) * 1.5F / (gain * gain);
    const std::string& format = recipe_.expert_format.empty() ? recipe_.format : recipe_.expert_format;
    model_.add_matrix(prefix_ + "ffn_gate_exps.weight", {width_, inner, reserved_, 1}, format, gain);
    model_.add_matrix(prefix_ + "ffn_up_exps.weight", {width_, inner, reserved_, 1}, format, gain);
    model_.add_matrix(prefix_ + "ffn_down_exps.weight", {inner, width_, reserved_, 1}, format, down_gain,
                      reserved_);
    if (architecture_.other_biases) {
      add_bias("ffn_gate_inp", {reserved_, 1, 1, 1}, 0.6F);
      add_bias("ffn_gate_exps", {inner, reserved_, 1, 1}, 0.5F * gain);
      add_bias("ffn_up_exps", {inner, reserved_, 1, 1}, 0.5F * gain);
      add_bias("ffn_down_exps", {width_, reserved_, 1, 1}, 1, reserved_);
    }
  }

  void add_matrix(const std::string& name, const Shape& shape, float gain, size_t silent_rows = 0) {
    model_.add_matrix(prefix_ + name + ".weight", shape, recipe_.format, gain, silent_rows);
  }

  void add_bias(const std::string& name, const Shape& shape, float gain, size_t silent = 0) {
    model_.add_values(prefix_ + name + ".bias", shape, "F32", [=](Random& random, size_t, size_t column) {
      return column < silent ? 0 : gain * signed_unit(random);
    });
  }

  // The first `plain` weights are 1.
  void add_norm(const std::string& name, uint64_t length, float gain, size_t plain = 0) {
    model_.add_values(prefix_ + name + ".weight", {length, 1, 1, 1}, "F32",
                      [=](Random& random, size_t, size_t column) {
                        return column < plain ? 1 : gain * signed_unit(random);
                      });
  }

  const Recipe& recipe_;
  const Architecture& architecture_;
  uint64_t width_;
  uint64_t reserved_;
  RandomModel model_;
  std::string prefix_;
};

}  // namespace

void write_canary(const Recipe& recipe, uint64_t seed, const fs::path& path, std::string_view redrawn) {
  const Architecture* architecture = find_architecture(recipe.architecture);
  if (architecture == nullptr) {
    throw bad_input("there are no canaries of the architecture {}. Use one that the reference knows.",
                    recipe.architecture);
  }
  CanaryWriter(recipe, *architecture, seed, redrawn).write(path);
}

}  // namespace gfxcheck
