#include "model/architecture.hpp"
#include "model/blocks/transformer.hpp"

namespace gfxcheck::architectures {
namespace {

// One projection gives the gates, and then the values.
void add_fused_swiglu(GraphBuilder& model) {
  const size_t inner = model.keys().size("feed_forward_length");
  model.add_matmul("ffn_up", Slot::normed, model.width(), 2 * inner, Slot::fused);
  model.add(op::Slice{Slot::fused, 0, inner, 2 * inner, Slot::gate});
  model.add(op::Slice{Slot::fused, inner, inner, 2 * inner, Slot::up});
  model.add(op::Glu{Activation::swiglu});
  model.add_matmul("ffn_down", Slot::gate, inner, model.width(), Slot::branch,
                   draw::matrix(1.5F, Draw::Feeds::residual));
}

// Phi-4. The others of the family have a sliding window, which only some builds apply, or LongRoPE.
void build_phi3(GraphBuilder& model) {
  model.keys().require(model.keys().count("attention.sliding_window", 0) == 0, "attention.sliding_window");
  AttentionBlock attention = read_attention(model);
  attention.rotation = read_rotation(model, RopePairing::halves, attention.head_size);
  attention.has_fused_inputs = true;
  add_transformer(model, attention, add_fused_swiglu);
}

}  // namespace

Architecture phi3() {
  return {"phi3", build_phi3};
}

}  // namespace gfxcheck::architectures
