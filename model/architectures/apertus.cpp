#include <cmath>

#include "model/architecture.hpp"
#include "model/blocks/transformer.hpp"

namespace gfxcheck::architectures {
namespace {

// The file holds both alphas before their softplus, and has these keys outside its architecture's.
op::Xielu read_xielu(GraphBuilder& model) {
  KeyReader keys = model.keys().under("xielu");
  const auto read = [&](const char* name) { return keys.of_layer(name, model.layer(), model.layers()); };
  const auto softplus = [](float x) { return x > 20 ? x : std::log1p(std::exp(x)); };
  const float beta = read("beta");
  return {Slot::up, softplus(read("alpha_p")), beta + softplus(read("alpha_n")), beta, read("eps")};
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
