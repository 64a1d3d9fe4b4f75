#include "model/architecture.hpp"
#include "model/blocks/attention.hpp"
#include "model/blocks/feed_forward.hpp"

namespace gfxcheck::architectures {
namespace {

void build_gpt_oss(GraphBuilder& model) {
  AttentionBlock full = read_attention(model);
  full.rotation = read_rotation(model, RopePairing::halves, full.head_size);
  full.has_input_biases = true;
  full.has_output_bias = true;
  full.has_sinks = true;
  AttentionBlock windowed = full;
  windowed.window = model.keys().count("attention.sliding_window");
  windowed.rotation->base = model.keys().number("rope.freq_base_swa", full.rotation->base);
  ExpertsBlock experts = read_experts(model);
  experts.glu = {Activation::clamped_swiglu};
  experts.has_biases = true;
  experts.route.picks_first = true;

  model.add_embeddings();
  for (size_t layer = 0; layer < model.layers(); ++layer) {
    model.begin_layer(layer);
    model.begin_branch("attn_norm");
    add_attention(model, layer % 2 == 0 && windowed.window != 0 ? windowed : full);
    model.end_branch();
    model.keep_outputs_if_last();
    model.begin_branch("post_attention_norm", Draw::Feeds::router);
    add_experts(model, experts);
    model.end_branch();
  }
  model.add_logits();
}

}  // namespace

Architecture gpt_oss() {
  return {"gpt-oss", build_gpt_oss};
}

}  // namespace gfxcheck::architectures
