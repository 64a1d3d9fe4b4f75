#include "model/architecture.hpp"
#include "model/blocks/attention.hpp"
#include "model/blocks/feed_forward.hpp"

namespace gfxcheck::architectures {
namespace {

// Only the layers with a sliding window have RoPE. The experts limit their activations, as DeepSeek 4's do.
void build_maple(GraphBuilder& model) {
  KeyReader& keys = model.keys();
  AttentionBlock full = read_attention(model);
  full.has_head_norms = true;
  AttentionBlock windowed = full;
  windowed.window = keys.size("attention.sliding_window");
  windowed.rotation = read_rotation(model, RopePairing::halves, full.head_size);
  windowed.rotation->base = keys.number("rope.freq_base_swa", windowed.rotation->base);
  const std::vector<size_t> is_windowed = keys.counts("attention.sliding_window_pattern", model.layers());
  ExpertsBlock experts = read_experts(model);

  model.add_embeddings();
  for (size_t layer = 0; layer < model.layers(); ++layer) {
    model.begin_layer(layer);
    model.begin_branch("attn_norm");
    add_attention(model, is_windowed[layer] != 0 ? windowed : full);
    model.end_branch();
    model.keep_outputs_if_last();
    model.begin_branch("ffn_norm", Draw::Feeds::router);
    experts.glu.limit = keys.of_layer("swiglu_clamp_exp", layer, model.layers());
    add_experts(model, experts);
    model.end_branch();
  }
  model.add_logits();
}

}  // namespace

Architecture maple() {
  return {"maple", build_maple};
}

}  // namespace gfxcheck::architectures
