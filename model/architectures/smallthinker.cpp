#include "model/architecture.hpp"
#include "model/blocks/attention.hpp"
#include "model/blocks/feed_forward.hpp"

namespace gfxcheck::architectures {
namespace {

// The router reads the layer's input, before attention. This is the form without a sliding window.
void build_smallthinker(GraphBuilder& model) {
  KeyReader& keys = model.keys();
  keys.require(keys.count("attention.sliding_window", 0) == 0, "attention.sliding_window");
  AttentionBlock attention = read_attention(model);
  attention.rotation = read_rotation(model, RopePairing::halves, attention.head_size);
  ExpertsBlock experts = read_experts(model);
  experts.glu = {Activation::reglu};
  experts.router_input = Slot::first_scratch;
  experts.route.scoring = read_router_scoring(keys, op::Route::Scoring::softmax);

  model.add_embeddings();
  for (size_t layer = 0; layer < model.layers(); ++layer) {
    model.begin_layer(layer);
    model.add(op::Slice{Slot::residual, 0, model.width(), model.width(), experts.router_input});
    model.begin_branch("attn_norm");
    add_attention(model, attention);
    model.end_branch();
    model.keep_outputs_if_last();
    model.keep_outputs_if_last(experts.router_input);
    model.begin_branch("ffn_norm");
    add_experts(model, experts);
    model.end_branch();
  }
  model.add_logits();
}

}  // namespace

Architecture smallthinker() {
  return {"smallthinker", build_smallthinker};
}

}  // namespace gfxcheck::architectures
