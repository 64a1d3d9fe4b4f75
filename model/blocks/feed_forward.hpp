#pragma once

#include "model/graph_builder.hpp"

namespace gfxcheck {

// A gated feed-forward network that reads Slot::normed.
struct FeedForward {
  op::MatMul gate;
  op::MatMul up;
  op::Glu glu;
  op::MatMul down;

  void add_to(GraphBuilder& model) const;
};

// Its tensors are ffn_gate, ffn_up and ffn_down, each followed by `suffix`.
FeedForward declare_feed_forward(GraphBuilder& model, size_t inner_width, Activation activation,
                                 const std::string& suffix = "", Slot output = Slot::branch);

// Of the size that feed_forward_length gives, from Slot::normed to Slot::branch.
void add_swiglu(GraphBuilder& model);

// A mixture of gated feed-forward networks.
struct ExpertsBlock {
  size_t count = 1;
  size_t inner_width = 1;
  op::Route route{1};
  op::Glu glu{Activation::swiglu};
  bool has_biases = false;
  Slot router_input = Slot::normed;
};

ExpertsBlock read_experts(GraphBuilder& model);
op::Route::Scoring read_router_scoring(KeyReader& keys, op::Route::Scoring fallback);

// From Slot::normed to Slot::branch.
void add_experts(GraphBuilder& model, const ExpertsBlock& block);
// With no more than read_experts finds.
void add_swiglu_experts(GraphBuilder& model);

}  // namespace gfxcheck
