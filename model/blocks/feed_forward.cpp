#include "model/blocks/feed_forward.hpp"

#include <cmath>

namespace gfxcheck {

void FeedForward::add_to(GraphBuilder& model) const {
  model.add(gate);
  model.add(up);
  model.add(glu);
  model.add(down);
}

FeedForward declare_feed_forward(GraphBuilder& model, size_t inner_width, Activation activation,
                                 const std::string& suffix, Slot output) {
  const size_t width = model.width();
  return {model.matmul("ffn_gate" + suffix, Slot::normed, width, inner_width, Slot::gate),
          model.matmul("ffn_up" + suffix, Slot::normed, width, inner_width, Slot::up),
          {activation},
          model.matmul("ffn_down" + suffix, Slot::gate, inner_width, width, output,
                       draw::matrix(1.5F, Draw::Feeds::residual))};
}

void add_swiglu(GraphBuilder& model) {
  declare_feed_forward(model, model.keys().size("feed_forward_length"), Activation::swiglu).add_to(model);
}

ExpertsBlock read_experts(GraphBuilder& model) {
  KeyReader& keys = model.keys();
  const ExpertsBlock block{
      .count = keys.size("expert_count"),
      .inner_width = keys.size(keys.has("expert_feed_forward_length") ? "expert_feed_forward_length"
                                                                      : "feed_forward_length"),
      .route = {keys.size("expert_used_count")}};
  keys.require(block.route.active <= block.count, "expert_used_count");
  return block;
}

op::Route::Scoring read_router_scoring(KeyReader& keys, op::Route::Scoring fallback) {
  constexpr size_t softmax = 1;
  constexpr size_t sigmoid = 2;
  const size_t function =
      keys.count("expert_gating_func", fallback == op::Route::Scoring::sigmoid ? sigmoid : softmax);
  keys.require(function == softmax || function == sigmoid, "expert_gating_func");
  return function == sigmoid ? op::Route::Scoring::sigmoid : op::Route::Scoring::softmax;
}

void add_experts(GraphBuilder& model, const ExpertsBlock& block) {
  using enum Draw::Kind;
  const size_t width = model.width();
  const size_t inner = block.inner_width;
  const auto declare = [&](const std::string& name, Slot input, size_t from, size_t to, Slot output,
                           const Draw& draw) {
    return op::ExpertMatMul{input, model.tensor(name + ".weight", {from, to, block.count}, draw), nullptr,
                            output};
  };
  // Large enough to reach the clamp, where there is one.
  const float gain = block.glu.activation == Activation::clamped_swiglu ? 3 : 1;
  const float down_gain = std::sqrt(static_cast<float>(block.route.active)) * 1.5F / (gain * gain);

  op::MatMul scores =
      model.matmul("ffn_gate_inp", block.router_input, width, block.count, Slot::router, {router});
  const bool is_fused = !block.has_biases && model.has("ffn_gate_up_exps.weight");
  std::vector<op::ExpertMatMul> widening;
  if (is_fused) {
    widening = {declare("ffn_gate_up_exps", Slot::normed, width, 2 * inner, Slot::fused, {experts, gain})};
  } else {
    widening = {declare("ffn_gate_exps", Slot::normed, width, inner, Slot::gate, {experts, gain}),
                declare("ffn_up_exps", Slot::normed, width, inner, Slot::up, {experts, gain})};
  }
  op::ExpertMatMul down = declare("ffn_down_exps", Slot::gate, inner, width, Slot::expert_outputs,
                                  {experts, down_gain, Draw::Feeds::residual});
  if (model.has("ffn_down_exps.scale")) {
    down.scales = model.tensor("ffn_down_exps.scale", {block.count}, draw::norm());
  }
  if (block.has_biases) {
    scores.bias = model.tensor("ffn_gate_inp.bias", {block.count}, draw::bias(0.6F));
    widening.front().biases =
        model.tensor("ffn_gate_exps.bias", {inner, block.count}, draw::bias(0.5F * gain));
    widening.back().biases = model.tensor("ffn_up_exps.bias", {inner, block.count}, draw::bias(0.5F * gain));
    down.biases =
        model.tensor("ffn_down_exps.bias", {width, block.count}, draw::bias(1, Draw::Feeds::residual));
  }

  model.add(scores);
  model.add(block.route);
  for (const op::ExpertMatMul& matmul : widening) {
    model.add(matmul);
  }
  if (is_fused) {
    model.add(op::Slice{Slot::fused, 0, inner, 2 * inner, Slot::gate});
    model.add(op::Slice{Slot::fused, inner, inner, 2 * inner, Slot::up});
  }
  model.add(block.glu);
  model.add(down);
  model.add(op::Mix{Slot::branch});
}

void add_swiglu_experts(GraphBuilder& model) {
  add_experts(model, read_experts(model));
}

}  // namespace gfxcheck
