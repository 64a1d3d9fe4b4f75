#include "model/blocks/attention.hpp"

#include <cmath>

namespace gfxcheck {
namespace {

// These two fill the query, the key and the value. They return the output's projection, since a canary's
// file has it among their tensors.
op::MatMul add_fused_inputs(GraphBuilder& model, const AttentionBlock& block) {
  const size_t query_width = block.heads * block.head_size;
  const size_t key_width = block.kv_heads * block.head_size;
  const size_t all = query_width + 2 * key_width;
  model.add_matmul("attn_qkv", Slot::normed, model.width(), all, Slot::fused,
                   draw::matrix(1, Draw::Feeds::attention_scores));
  model.add(op::Slice{Slot::fused, 0, query_width, all, Slot::query});
  model.add(op::Slice{Slot::fused, query_width, key_width, all, Slot::key});
  model.add(op::Slice{Slot::fused, query_width + key_width, key_width, all, Slot::value});
  return declare_attention_output(model, block);
}

op::MatMul add_separate_inputs(GraphBuilder& model, const AttentionBlock& block) {
  using enum Draw::Feeds;
  const size_t width = model.width();
  const size_t size = block.head_size;
  const size_t query_width = block.heads * size;
  const size_t key_width = block.kv_heads * size;
  // Biases make up a share of the size.
  const Draw scoring = block.has_head_norms
                           ? draw::matrix()
                           : draw::matrix(block.has_input_biases ? 0.8F : 1, attention_scores);
  op::MatMul query = block.has_output_gate
                         ? model.matmul("attn_q", Slot::normed, width, 2 * query_width, Slot::fused, scoring)
                         : model.matmul("attn_q", Slot::normed, width, query_width, Slot::query, scoring);
  op::MatMul key = model.matmul("attn_k", Slot::normed, width, key_width, Slot::key, scoring);
  op::MatMul value = model.matmul("attn_v", Slot::normed, width, key_width, Slot::value);
  op::MatMul output = declare_attention_output(model, block);
  if (block.has_input_biases) {
    query.bias = model.tensor("attn_q.bias", {query_width}, draw::bias(0.6F, attention_scores));
    key.bias = model.tensor("attn_k.bias", {key_width}, draw::bias(0.6F, attention_scores));
    value.bias = model.tensor("attn_v.bias", {key_width}, draw::bias(0.4F));
  }
  if (block.has_output_bias) {
    output.bias = model.tensor("attn_output.bias", {width}, draw::bias(0.5F, residual));
  }

  model.add(query);
  model.add(key);
  model.add(value);
  if (block.has_output_gate) {
    model.add(op::Slice{Slot::fused, 0, size, 2 * size, Slot::query});
    model.add(op::Slice{Slot::fused, size, size, 2 * size, Slot::gate});
  }
  return output;
}

}  // namespace

AttentionBlock read_attention(GraphBuilder& model) {
  const size_t heads = model.keys().size("attention.head_count");
  return read_attention(model, heads, model.keys().size("attention.head_count_kv", heads));
}

AttentionBlock read_attention(GraphBuilder& model, size_t heads, size_t kv_heads) {
  KeyReader& keys = model.keys();
  const bool are_whole_groups = heads > 0 && kv_heads > 0 && heads % kv_heads == 0;
  keys.require(are_whole_groups, "attention.head_count");
  const size_t head_size = keys.size("attention.key_length", are_whole_groups ? model.width() / heads : 1);
  keys.require(head_size <= largest_head_size, "attention.key_length");
  keys.require(keys.count("attention.value_length", head_size) == head_size, "attention.value_length");
  return {.heads = heads, .kv_heads = kv_heads, .head_size = head_size};
}

std::vector<size_t> read_recurrent_layers(GraphBuilder& model, size_t usual_interval) {
  KeyReader& keys = model.keys();
  const size_t interval = keys.size("full_attention_interval", usual_interval);
  if (keys.has("attention.recurrent_layers")) {
    return keys.counts("attention.recurrent_layers", model.layers());
  }
  std::vector<size_t> is_recurrent(model.layers());
  for (size_t layer = 0; layer < model.layers(); ++layer) {
    is_recurrent[layer] = (layer + 1) % interval != 0 ? 1 : 0;
  }
  return is_recurrent;
}

op::MatMul declare_attention_output(GraphBuilder& model, const AttentionBlock& block) {
  return model.matmul("attn_output", Slot::attended, block.heads * block.head_size, model.width(),
                      Slot::branch, draw::matrix(2, Draw::Feeds::residual));
}

void add_attention(GraphBuilder& model, const AttentionBlock& block) {
  using enum Draw::Feeds;
  const size_t size = block.head_size;
  const op::MatMul output =
      block.has_fused_inputs ? add_fused_inputs(model, block) : add_separate_inputs(model, block);
  if (block.has_head_norms) {
    model.add_norm("attn_q_norm", Slot::query, size, Slot::query, draw::norm(1, attention_scores));
    model.add_norm("attn_k_norm", Slot::key, size, Slot::key, draw::norm(1, attention_scores));
  }
  if (block.rotation) {
    add_rope(model, *block.rotation, Slot::query, size);
    add_rope(model, *block.rotation, Slot::key, size);
  }
  model.add(op::Attention{
      .layer = model.layer(),
      .heads = block.heads,
      .kv_heads = block.kv_heads,
      .head_size = size,
      .value_size = size,
      .scale = 1 / std::sqrt(static_cast<float>(block.score_divisor != 0 ? block.score_divisor : size)),
      .window = block.window,
      .sinks =
          block.has_sinks ? model.tensor("attn_sinks.weight", {block.heads}, {Draw::Kind::sinks}) : nullptr,
      .output = Slot::attended,
      .is_sparse = block.is_sparse});
  if (block.has_output_gate) {
    model.add(op::Gate{Slot::gate, op::Gate::Function::sigmoid, Slot::attended});
  }
  model.add(output);
}

}  // namespace gfxcheck
