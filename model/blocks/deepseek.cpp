#include "model/blocks/deepseek.hpp"

#include <algorithm>
#include <cmath>

#include "model/blocks/feed_forward.hpp"
#include "model/blocks/rope.hpp"

namespace gfxcheck {
namespace {

// Multi-head latent attention. The cache holds one short vector for each token, and the matrices that would
// widen it into keys and values are applied to the queries and to the results instead.
class LatentAttention {
public:
  LatentAttention(GraphBuilder& model, Indexer add_indexer)
      : model_(model),
        add_indexer_(add_indexer),
        heads_(model.keys().size("attention.head_count")),
        query_rank_(model.keys().count("attention.q_lora_rank", 0)),
        latent_size_(model.keys().size("attention.kv_lora_rank")),
        key_size_(model.keys().size("attention.key_length_mla")),
        value_size_(model.keys().size("attention.value_length_mla")),
        rotation_(read_rotation(model, RopePairing::adjacent, 0)) {
    KeyReader& keys = model.keys();
    keys.require(keys.count("attention.head_count_kv") == 1, "attention.head_count_kv");
    keys.require(keys.count("attention.key_length") == latent_size_ + rotation_.size, "attention.key_length");
    keys.require(keys.count("attention.value_length") == latent_size_, "attention.value_length");
    keys.require(0 < rotation_.size && rotation_.size < key_size_ && key_size_ <= largest_head_size,
                 "rope.dimension_count");
    // With any other scaling, llama.cpp computes something else than the published model.
    const double per_logarithm = keys.number("rope.scaling.yarn_log_multiplier", 0);
    keys.require(rotation_.scaling.factor == 1 || (rotation_.scaling.is_yarn() && per_logarithm > 0),
                 "rope.scaling.factor");
    rotation_.yarn_lengthens = false;
    const double lengthening = 1 + per_logarithm * std::log(rotation_.scaling.factor);
    scale_ = static_cast<float>(lengthening * lengthening / std::sqrt(static_cast<double>(key_size_)));
  }

  void add() {
    model_.begin_branch("attn_norm", is_sparse() ? Draw::Feeds::router : Draw::Feeds::other);
    add_queries();
    add_latent();
    model_.add(op::Attention{.layer = model_.layer(),
                             .heads = heads_,
                             .kv_heads = 1,
                             .head_size = latent_size_ + rotation_.size,
                             .value_size = latent_size_,
                             .scale = scale_,
                             .window = 0,
                             .sinks = nullptr,
                             .output = Slot::fused,
                             .is_sparse = is_sparse()});
    const Tensor* widening =
        model_.tensor("attn_v_b.weight", {latent_size_, value_size_, heads_}, draw::matrix());
    model_.add(op::HeadMatMul{Slot::fused, widening, Slot::attended});
    model_.add_matmul("attn_output", Slot::attended, heads_ * value_size_, model_.width(), Slot::branch,
                      draw::matrix(2, Draw::Feeds::residual));
  }

private:
  bool is_sparse() const { return add_indexer_ != nullptr; }

  void add_queries() {
    const size_t unrotated = key_size_ - rotation_.size;
    const Draw scoring = draw::matrix(1.4F, Draw::Feeds::attention_scores);
    if (query_rank_ == 0) {
      model_.add_matmul("attn_q", Slot::normed, model_.width(), heads_ * key_size_, Slot::fused, scoring);
    } else {
      // A canary's indexer reads the votes for experts, so they must reach it.
      model_.add_matmul("attn_q_a", Slot::normed, model_.width(), query_rank_, Slot::query,
                        {is_sparse() ? Draw::Kind::keeps_votes : Draw::Kind::matrix});
      model_.add_norm("attn_q_a_norm", Slot::query, query_rank_, Slot::query,
                      draw::norm(1, is_sparse() ? Draw::Feeds::router : Draw::Feeds::other));
      if (is_sparse()) {
        add_indexer_(model_, rotation_);
      }
      model_.add_matmul("attn_q_b", Slot::query, query_rank_, heads_ * key_size_, Slot::fused, scoring);
    }
    model_.add(op::Slice{Slot::fused, 0, unrotated, key_size_, Slot::query});
    // Seen from the latent's side, this matrix has a gain of 1.
    const Tensor* widening = model_.tensor(
        "attn_k_b.weight", {unrotated, latent_size_, heads_},
        draw::matrix(std::sqrt(static_cast<float>(unrotated) / static_cast<float>(latent_size_))));
    model_.add(op::HeadMatMul{Slot::query, widening, Slot::first_scratch});
    model_.add(op::Slice{Slot::fused, unrotated, rotation_.size, key_size_, Slot::second_scratch});
    add_rope(model_, rotation_, Slot::second_scratch, rotation_.size);
    model_.add(op::JoinHeads{Slot::first_scratch, Slot::second_scratch, heads_, Slot::query});
  }

  void add_latent() {
    const size_t both = latent_size_ + rotation_.size;
    model_.add_matmul("attn_kv_a_mqa", Slot::normed, model_.width(), both, Slot::fused);
    model_.add(op::Slice{Slot::fused, 0, latent_size_, both, Slot::value});
    model_.add_norm("attn_kv_a_norm", Slot::value, latent_size_, Slot::value);
    model_.add(op::Slice{Slot::fused, latent_size_, rotation_.size, both, Slot::second_scratch});
    add_rope(model_, rotation_, Slot::second_scratch, rotation_.size);
    model_.add(op::JoinHeads{Slot::value, Slot::second_scratch, 1, Slot::key});
  }

  GraphBuilder& model_;
  Indexer add_indexer_;
  size_t heads_;
  size_t query_rank_;
  size_t latent_size_;
  size_t key_size_;
  size_t value_size_;
  Rotation rotation_;
  float scale_ = 1;
};

ExpertsBlock read_routed_experts(GraphBuilder& model) {
  KeyReader& keys = model.keys();
  ExpertsBlock experts = read_experts(model);
  op::Route& route = experts.route;
  // Early files of GLM-4.7-Flash lack the key, so llama.cpp tells that model by its sizes.
  const bool is_glm = (model.layers() == 47 || model.layers() == 48) && model.vocabulary() == 154880;
  route.scoring =
      read_router_scoring(keys, is_glm ? op::Route::Scoring::sigmoid : op::Route::Scoring::softmax);
  route.normalises = keys.count("expert_weights_norm", 0) != 0;
  const double scale = keys.number("expert_weights_scale", 1);
  route.scale = scale != 0 ? static_cast<float>(scale) : 1;
  route.groups = std::max<size_t>(keys.count("expert_group_count", 1), 1);
  const size_t active_groups = keys.count("expert_group_used_count", 1);
  route.active_groups = route.groups > 1 ? active_groups : 1;
  const size_t group_size = experts.count / route.groups;
  keys.require(experts.count % route.groups == 0 && group_size >= 2 && route.active_groups <= route.groups &&
                   route.active <= route.active_groups * group_size,
               "expert_group_count");
  return experts;
}

}  // namespace

void add_deepseek(GraphBuilder& model, Indexer add_indexer) {
  LatentAttention attention(model, add_indexer);
  ExpertsBlock experts = read_routed_experts(model);
  const size_t dense_layers = model.keys().count("leading_dense_block_count", 0);
  const size_t shared_width = model.keys().size("expert_shared_count") * experts.inner_width;

  model.add_embeddings();
  for (size_t layer = 0; layer < model.layers(); ++layer) {
    model.begin_layer(layer);
    attention.add();
    model.end_branch();
    model.keep_outputs_if_last();
    model.begin_branch("ffn_norm", Draw::Feeds::router);
    if (layer < dense_layers) {
      add_swiglu(model);
    } else {
      experts.route.picking_biases =
          model.has("exp_probs_b.bias")
              ? model.tensor("exp_probs_b.bias", {experts.count}, {Draw::Kind::picking_biases})
              : nullptr;
      add_experts(model, experts);
      declare_feed_forward(model, shared_width, Activation::swiglu, "_shexp", Slot::first_scratch)
          .add_to(model);
      model.add(op::Add{Slot::first_scratch, Slot::branch});
    }
    model.end_branch();
  }
  model.add_logits();
}

}  // namespace gfxcheck
