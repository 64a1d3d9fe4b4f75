#include <cmath>

#include "model/architecture.hpp"
#include "model/blocks/feed_forward.hpp"
#include "model/blocks/gemma.hpp"
#include "model/blocks/rope.hpp"

namespace gfxcheck::architectures {
namespace {

// Windowed and full layers differ in their heads' size too.
struct Gemma4Attention {
  size_t head_size;
  Rotation rotation;
  size_t window;
};

class Gemma4 {
public:
  explicit Gemma4(GraphBuilder& model)
      : model_(model),
        keys_(model.keys()),
        width_(model.width()),
        heads_(keys_.size("attention.head_count")),
        kv_heads_(keys_.counts("attention.head_count_kv", model.layers())),
        inner_widths_(keys_.counts("feed_forward_length", model.layers())),
        is_windowed_(keys_.counts("attention.sliding_window_pattern", model.layers())),
        layer_embedding_size_(keys_.count("embedding_length_per_layer_input")) {
    const size_t sharing = keys_.count("attention.shared_kv_layers", 0);
    keys_.require(sharing + 2 <= model.layers(), "attention.shared_kv_layers");
    layers_with_cache_ = model.is_sound() ? model.layers() - sharing : model.layers();
  }

  void build() {
    Gemma4Attention full{read_head_size("")};
    full.rotation = read_rotation(model_, RopePairing::halves, full.head_size);
    const Gemma4Attention windowed{read_head_size("_swa"),
                                   {.size = keys_.count("rope.dimension_count_swa", full.rotation.size),
                                    .base = keys_.number("rope.freq_base_swa", 10000)},
                                   keys_.size("attention.sliding_window")};
    // llama.cpp would apply YaRN's lengthening to the windowed layers too.
    keys_.require(!full.rotation.scaling.is_yarn(), "rope.scaling.type");

    model_.add_embeddings(std::sqrt(static_cast<float>(width_)));
    if (layer_embedding_size_ != 0) {
      add_layer_embeddings();
    }
    for (size_t layer = 0; layer < model_.layers(); ++layer) {
      model_.begin_layer(layer);
      model_.begin_branch("attn_norm");
      add_attention(is_windowed_[layer] != 0 ? windowed : full);
      model_.add(post_norm(model_, "post_attention_norm", 0.6F));
      model_.end_branch();
      model_.keep_outputs_if_last();
      add_feed_forward();
      if (layer_embedding_size_ != 0) {
        add_own_layer_embedding();
      }
      if (model_.has("layer_output_scale.weight")) {
        model_.add(op::Scale{Slot::residual, 1,
                             model_.tensor("layer_output_scale.weight", {1}, draw::range(0.3F, 2))});
      }
    }
    add_capped_logits(model_);
  }

private:
  size_t read_head_size(const std::string& suffix) {
    const size_t size = keys_.size("attention.key_length" + suffix);
    keys_.require(size <= largest_head_size && keys_.size("attention.value_length" + suffix) == size,
                  "attention.value_length" + suffix);
    return size;
  }

  // Each token has one more small embedding for each layer, from a table and from its main embedding.
  void add_layer_embeddings() {
    const size_t size = layer_embedding_size_;
    const size_t all = size * model_.layers();
    const float table_scale = std::sqrt(static_cast<float>(size));
    const Tensor* table = model_.tensor("per_layer_token_embd.weight", {all, model_.vocabulary()},
                                        {Draw::Kind::embeddings, table_scale});
    model_.add(op::Embed{table, table_scale, Slot::layer_embeddings});
    model_.add_matmul("per_layer_model_proj", Slot::residual, width_, all, Slot::fused);
    model_.add(op::Scale{Slot::fused, 1 / std::sqrt(static_cast<float>(width_))});
    model_.add_norm("per_layer_proj_norm", Slot::fused, size, Slot::fused);
    model_.add(op::Add{Slot::fused, Slot::layer_embeddings});
    model_.add(op::Scale{Slot::layer_embeddings, std::sqrt(0.5F)});
  }

  void add_own_layer_embedding() {
    const size_t size = layer_embedding_size_;
    model_.keep_outputs_if_last(Slot::layer_embeddings);
    model_.add_matmul("inp_gate", Slot::residual, width_, size, Slot::gate);
    model_.add(
        op::Slice{Slot::layer_embeddings, model_.layer() * size, size, model_.layers() * size, Slot::up});
    model_.add(op::Glu{Activation::geglu});
    model_.add_matmul("proj", Slot::gate, size, width_, Slot::branch, draw::matrix(1, Draw::Feeds::residual));
    model_.add(post_norm(model_, "post_norm", 0.5F));
    model_.end_branch();
  }

  // The last layers have no cache. Each reads that of the last layer of its own kind that has one.
  size_t layer_with_cache_for(size_t layer) {
    if (layer < layers_with_cache_) {
      return layer;
    }
    const size_t source = layers_with_cache_ - (is_windowed_[layer] != 0 ? 2 : 1);
    keys_.require(is_windowed_[source] == is_windowed_[layer] && kv_heads_[source] == kv_heads_[layer],
                  "attention.shared_kv_layers");
    return source;
  }

  void add_attention(const Gemma4Attention& kind) {
    const size_t layer = model_.layer();
    const size_t source = layer_with_cache_for(layer);
    const size_t size = kind.head_size;
    const size_t key_width = kv_heads_[layer] * size;
    keys_.require(kv_heads_[layer] != 0 && heads_ % kv_heads_[layer] == 0, "attention.head_count_kv");
    // The scores are not scaled, so these norms must keep them small.
    const Draw scoring =
        draw::norm(1 / std::sqrt(std::sqrt(static_cast<float>(size))), Draw::Feeds::attention_scores);

    model_.add_matmul("attn_q", Slot::normed, width_, heads_ * size, Slot::query);
    model_.add_norm("attn_q_norm", Slot::query, size, Slot::query, scoring);
    add_rope(model_, kind.rotation, Slot::query, size);
    if (source == layer) {
      model_.add_matmul("attn_k", Slot::normed, width_, key_width, Slot::key);
      // Without a projection of their own, the values are the keys before their norm.
      const bool has_values = model_.has("attn_v.weight");
      if (has_values) {
        model_.add_matmul("attn_v", Slot::normed, width_, key_width, Slot::value);
      }
      model_.add(
          op::RmsNorm{has_values ? Slot::value : Slot::key, size, nullptr, model_.epsilon(), Slot::value});
      model_.add_norm("attn_k_norm", Slot::key, size, Slot::key, scoring);
      add_rope(model_, kind.rotation, Slot::key, size);
    } else if (model_.has("attn_k.weight")) {
      // Nothing reads these. But the first files of Gemma 4 have them, and the builds of that time need them.
      model_.tensor("attn_k.weight", {width_, key_width}, draw::matrix());
      model_.tensor("attn_v.weight", {width_, key_width}, draw::matrix());
      model_.tensor("attn_k_norm.weight", {size}, scoring);
    }
    model_.add(op::Attention{.layer = source,
                             .heads = heads_,
                             .kv_heads = kv_heads_[layer],
                             .head_size = size,
                             .value_size = size,
                             .scale = 1,
                             .window = kind.window,
                             .sinks = nullptr,
                             .output = Slot::attended,
                             .shares_cache = source != layer});
    model_.add_matmul("attn_output", Slot::attended, heads_ * size, width_, Slot::branch,
                      draw::matrix(1, Draw::Feeds::residual));
  }

  // With experts, the dense network runs beside them, and each has a norm of its own.
  void add_feed_forward() {
    const bool has_experts = keys_.count("expert_count", 0) != 0;
    keys_.require(inner_widths_[model_.layer()] != 0, "feed_forward_length");
    model_.begin_branch("ffn_norm");
    declare_feed_forward(model_, inner_widths_[model_.layer()], Activation::geglu).add_to(model_);
    if (has_experts) {
      model_.add_norm("post_ffw_norm_1", Slot::branch, width_, Slot::first_scratch);
      const float root = std::sqrt(static_cast<float>(width_));
      const Tensor* scale =
          model_.tensor("ffn_gate_inp.scale", {width_}, draw::range(0.4F * root, 1.6F * root));
      model_.add(op::RmsNorm{Slot::residual, width_, scale, model_.epsilon(), Slot::second_scratch});
      model_.add(op::Scale{Slot::second_scratch, 1 / root});
      model_.begin_branch("pre_ffw_norm_2");
      ExpertsBlock experts = read_experts(model_);
      experts.glu = {Activation::geglu};
      experts.router_input = Slot::second_scratch;
      add_experts(model_, experts);
      model_.add_norm("post_ffw_norm_2", Slot::branch, width_, Slot::branch);
      model_.add(op::Add{Slot::first_scratch, Slot::branch});
    }
    model_.add(post_norm(model_, "post_ffw_norm", 0.6F));
    model_.end_branch();
  }

  GraphBuilder& model_;
  KeyReader& keys_;
  size_t width_;
  size_t heads_;
  std::vector<size_t> kv_heads_;
  std::vector<size_t> inner_widths_;
  std::vector<size_t> is_windowed_;
  size_t layer_embedding_size_;
  size_t layers_with_cache_ = 0;
};

void build_gemma4(GraphBuilder& model) {
  Gemma4(model).build();
}

}  // namespace

Architecture gemma4() {
  return {"gemma4", build_gemma4};
}

}  // namespace gfxcheck::architectures
