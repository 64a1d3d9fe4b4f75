#include <cmath>

#include "model/architecture.hpp"
#include "model/blocks/attention.hpp"
#include "model/blocks/feed_forward.hpp"

namespace gfxcheck::architectures {
namespace {

// Later heads forget more slowly, and so do later layers.
std::vector<float> lightning_decays(const GraphBuilder& model, size_t heads) {
  const double depth = static_cast<double>(model.layer()) / static_cast<double>(model.layers() - 1);
  std::vector<float> decays;
  for (size_t head = 1; head <= heads; ++head) {
    const double slope = std::exp2(-8.0 * static_cast<double>(head) / static_cast<double>(heads));
    decays.push_back(static_cast<float>(std::exp(-slope * (1 - depth + 1e-5))));
  }
  return decays;
}

void add_lightning_attention(GraphBuilder& model, const AttentionBlock& block) {
  const size_t inner = block.heads * block.head_size;
  model.add_matmul("attn_qkv", Slot::normed, model.width(), 3 * inner, Slot::fused);
  model.add(op::Gate{Slot::fused, op::Gate::Function::sigmoid, Slot::fused});
  model.add(op::LinearAttention{model.layer(), Slot::fused, lightning_decays(model, block.heads),
                                block.head_size, Slot::attended});
  model.add_norm("attn_norm_2", Slot::attended, inner, Slot::attended);
  model.add_matmul("attn_gate", Slot::normed, model.width(), inner, Slot::gate);
  model.add(op::Gate{Slot::gate, op::Gate::Function::sigmoid, Slot::attended});
  model.add(declare_attention_output(model, block));
}

// The residual goes on from the norm's output, and not from its input.
void begin_normed_branch(GraphBuilder& model, const std::string& norm_name) {
  model.begin_branch(norm_name, Draw::Feeds::router);
  model.add(op::Slice{Slot::normed, 0, model.width(), model.width(), Slot::residual});
  model.add(op::Scale{Slot::residual, static_cast<float>(model.keys().number("residual_scale"))});
}

// MiniMax-Text-01 and MiniMax-M1.
void build_minimax_01(GraphBuilder& model) {
  model.keys().require(model.layers() > 1, "block_count");
  AttentionBlock attention = read_attention(model);
  attention.rotation = read_rotation(model, RopePairing::halves, attention.head_size);
  const std::vector<size_t> is_recurrent = read_recurrent_layers(model, 8);

  model.add_embeddings();
  for (size_t layer = 0; layer < model.layers(); ++layer) {
    model.begin_layer(layer);
    begin_normed_branch(model, "attn_norm");
    if (is_recurrent[layer] != 0) {
      add_lightning_attention(model, attention);
    } else {
      add_attention(model, attention);
    }
    model.end_branch();
    model.keep_outputs_if_last();
    begin_normed_branch(model, "ffn_norm");
    add_swiglu_experts(model);
    model.end_branch();
  }
  model.add_logits();
}

}  // namespace

Architecture minimax_01() {
  return {"minimax-01", build_minimax_01};
}

}  // namespace gfxcheck::architectures
