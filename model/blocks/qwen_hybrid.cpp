#include "model/blocks/qwen_hybrid.hpp"

#include "model/blocks/feed_forward.hpp"

namespace gfxcheck {
namespace {

// Interleaved sections give each rotated pair the time, the row or the column of a token. For text those are
// all its position, so the sections change nothing as long as they take in every pair.
void require_sections_to_cover(KeyReader& keys, const Rotation& rotation) {
  constexpr const char* key = "rope.dimension_sections";
  if (!keys.has(key)) {
    return;
  }
  const std::vector<size_t> sections = keys.counts(key, 4);
  const size_t pairs = rotation.size / 2;
  bool covers = sections[3] == 0;
  for (size_t axis = 0; axis < 3; ++axis) {
    covers = covers && sections[axis] == (pairs + 2 - axis) / 3;
  }
  keys.require(covers, key);
}

// Qwen3-Next projects both at once, in turns for each key head.
void add_beta_and_step(GraphBuilder& model, const op::GatedDeltaNet& net) {
  const Draw wide = draw::matrix(4);
  if (net.sharing == HeadSharing::tiled) {
    model.add_matmul("ssm_beta", Slot::normed, model.width(), net.value_heads, net.beta, wide);
    model.add_matmul("ssm_alpha", Slot::normed, model.width(), net.value_heads, net.step, wide);
    return;
  }
  const size_t group = net.value_heads / net.key_heads;
  model.add_matmul("ssm_ba", Slot::normed, model.width(), 2 * net.value_heads, Slot::up, wide);
  model.add(op::Slice{Slot::up, 0, group, 2 * group, net.beta});
  model.add(op::Slice{Slot::up, group, group, 2 * group, net.step});
}

}  // namespace

void add_delta_net(GraphBuilder& model, HeadSharing sharing, op::Gate::Function output_gate) {
  KeyReader& keys = model.keys();
  const size_t key_heads = keys.size("ssm.group_count");
  const size_t value_heads = keys.size("ssm.time_step_rank");
  const size_t size = keys.size("ssm.state_size");
  const size_t value_width = value_heads * size;
  const size_t channels = 2 * key_heads * size + value_width;
  keys.require(keys.size("ssm.inner_size") == value_width, "ssm.inner_size");
  keys.require(value_heads % key_heads == 0, "ssm.group_count");
  const op::GatedDeltaNet net{.layer = model.layer(),
                              .input = Slot::fused,
                              .beta = Slot::first_scratch,
                              .step = Slot::second_scratch,
                              .step_biases = model.tensor("ssm_dt.bias", {value_heads}, draw::range(-5, 2)),
                              .decay_rates = model.tensor("ssm_a", {value_heads}, draw::range(-0.02F, -0.8F)),
                              .key_heads = key_heads,
                              .value_heads = value_heads,
                              .head_size = size,
                              .sharing = sharing,
                              .epsilon = model.epsilon(),
                              .output = Slot::attended};

  model.add_matmul("attn_qkv", Slot::normed, model.width(), channels, Slot::fused);
  model.add_matmul("attn_gate", Slot::normed, model.width(), value_width, Slot::gate);
  add_beta_and_step(model, net);
  const Tensor* taps =
      model.tensor("ssm_conv1d.weight", {keys.size("ssm.conv_kernel"), channels}, {Draw::Kind::exact_matrix});
  model.add(op::ShortConvolution{model.layer(), Slot::fused, taps, nullptr, /*ends_in_silu=*/true});
  model.add(net);
  model.add_norm("ssm_norm", Slot::attended, size, Slot::attended);
  model.add(op::Gate{Slot::gate, output_gate, Slot::attended});
  model.add_matmul("ssm_out", Slot::attended, value_width, model.width(), Slot::branch,
                   draw::matrix(2, Draw::Feeds::residual));
}

HybridLayers read_hybrid_layers(GraphBuilder& model) {
  AttentionBlock attention = read_attention(model);
  attention.rotation = read_rotation(model, RopePairing::halves, attention.head_size);
  attention.has_head_norms = true;
  attention.has_output_gate = true;
  require_sections_to_cover(model.keys(), *attention.rotation);
  return {attention, read_recurrent_layers(model, 4)};
}

void add_qwen_hybrid(GraphBuilder& model, const QwenHybrid& variant) {
  const auto [attention, is_recurrent] = read_hybrid_layers(model);
  model.add_embeddings();
  for (size_t layer = 0; layer < model.layers(); ++layer) {
    model.begin_layer(layer);
    model.begin_branch("attn_norm");
    if (is_recurrent[layer] != 0) {
      add_delta_net(model, variant.sharing, op::Gate::Function::silu);
    } else {
      add_attention(model, attention);
    }
    model.end_branch();
    model.keep_outputs_if_last();
    model.begin_branch("post_attention_norm", Draw::Feeds::router);
    variant.add_feed_forward(model);
    model.end_branch();
  }
  model.add_logits();
}

void add_experts_with_gated_shared_one(GraphBuilder& model) {
  add_swiglu_experts(model);
  const size_t inner_width = model.keys().size("expert_shared_feed_forward_length");
  declare_feed_forward(model, inner_width, Activation::swiglu, "_shexp", Slot::first_scratch).add_to(model);
  model.add_matmul("ffn_gate_inp_shexp", Slot::normed, model.width(), 1, Slot::gate,
                   {Draw::Kind::exact_matrix, 3});
  model.add(op::Gate{Slot::gate, op::Gate::Function::sigmoid, Slot::first_scratch});
  model.add(op::Add{Slot::first_scratch, Slot::branch});
}

}  // namespace gfxcheck
