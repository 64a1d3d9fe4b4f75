#include "model/architecture.hpp"
#include "model/blocks/transformer.hpp"

namespace gfxcheck::architectures {
namespace {

// These keys stand outside the architecture's own.
op::Xielu read_xielu(GraphBuilder& model) {
  KeyReader keys = model.keys().under("xielu");
  const auto read = [&](const char* name) { return keys.of_layer(name, model.layer(), model.layers()); };
  return {Slot::up, read("alpha_p"), read("alpha_n"), read("beta"), read("eps")};
}

void add_xielu_network(GraphBuilder& model) {
  const size_t inner = model.keys().size("feed_forward_length");
  model.add_matmul("ffn_up", Slot::normed, model.width(), inner, Slot::up);
  model.add(read_xielu(model));
  model.add_matmul("ffn_down", Slot::up, inner, model.width(), Slot::branch,
                   draw::matrix(1, Draw::Feeds::residual));
}

void build_apertus(GraphBuilder& model) {
  AttentionBlock attention = read_attention(model);
  attention.rotation = read_rotation(model, RopePairing::halves, attention.head_size);
  attention.has_head_norms = true;
  add_transformer(model, attention, add_xielu_network);
}

}  // namespace

Architecture apertus() {
  return {"apertus", build_apertus};
}

}  // namespace gfxcheck::architectures
