#pragma once

#include "model/blocks/rope.hpp"

namespace gfxcheck {

// Grouped-query attention, with the parts that many architectures add to it.
struct AttentionBlock {
  size_t heads = 1;
  size_t kv_heads = 1;
  size_t head_size = 1;
  std::optional<Rotation> rotation;
  // How many positions a token sees. 0 for all.
  size_t window = 0;
  // Scores are divided by its square root. 0 for the head size.
  size_t score_divisor = 0;
  // One projection gives the queries, the keys and the values. It has no biases and no gate.
  bool has_fused_inputs = false;
  bool has_input_biases = false;
  bool has_output_bias = false;
  bool has_head_norms = false;
  bool has_sinks = false;
  // The query's projection also makes a gate for each head's output.
  bool has_output_gate = false;
  // An indexer has chosen the keys.
  bool is_sparse = false;
};

// For a model whose attention layers are all alike. It has no rotation yet.
AttentionBlock read_attention(GraphBuilder& model);
// For the heads of one layer.
AttentionBlock read_attention(GraphBuilder& model, size_t heads, size_t kv_heads);

// For a hybrid model: 1 for each layer that has a recurrent state in place of attention.
std::vector<size_t> read_recurrent_layers(GraphBuilder& model, size_t usual_interval);

// From Slot::attended to Slot::branch. The caller adds it to the graph.
op::MatMul declare_attention_output(GraphBuilder& model, const AttentionBlock& block);

// From Slot::normed to Slot::branch.
void add_attention(GraphBuilder& model, const AttentionBlock& block);

}  // namespace gfxcheck
