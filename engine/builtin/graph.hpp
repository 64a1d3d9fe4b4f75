#pragma once

#include <string>
#include <variant>
#include <vector>

#include "model/architecture.hpp"
#include "model/gguf.hpp"

namespace gfxcheck {

// A named matrix of activations, with a row per token. Between Route and Mix, `gate`, `up` and
// `expert_outputs` have a row per token and active expert.
enum class Slot {
  residual,
  normed,
  query,
  key,
  value,
  attended,
  branch,
  gate,
  up,
  router,
  expert_outputs,
  logits
};
inline constexpr size_t slot_count = static_cast<size_t>(Slot::logits) + 1;

namespace op {

struct Embed {
  const Tensor* table;
  float scale;
  Slot output;
};

// Normalises each run of weight->columns() values: a whole row, or one head.
struct RmsNorm {
  Slot input;
  const Tensor* weight;
  float epsilon;
  Slot output;
};

// The bias may be null.
struct MatMul {
  Slot input;
  const Tensor* weight;
  const Tensor* bias;
  Slot output;
};

struct Rope {
  Slot values;
  size_t head_size;
  RopePairing pairing;
  // Radians per position, for each rotated pair.
  std::vector<double> frequencies;
  float magnitude;
};

// Stores `key` and `value` in the layer's cache, then attends causally from `query`.
struct Attention {
  size_t layer;
  size_t heads;
  size_t kv_heads;
  size_t head_size;
  float scale;
  // How many positions a token sees, itself included. 0 for all.
  size_t window;
  // Per head, the score of one more key whose value is zero. May be null.
  const Tensor* sinks;
  Slot output;
};

// gate = activation(gate, up)
struct Glu {
  Activation activation;
};

// Picks each token's highest experts from `router`, weighted by a softmax over those picked.
struct Route {
  size_t active;
};

// The input has a row per token, or a row per token and active expert.
struct ExpertMatMul {
  Slot input;
  const Tensor* weights;
  const Tensor* biases;
  Slot output;
};

// The weighted sum of each token's `expert_outputs`.
struct Mix {
  Slot output;
};

struct Add {
  Slot input;
  Slot sum;
};

// Drops the rows of the tokens that want no logits.
struct KeepOutputs {
  Slot values;
};

// values = cap * tanh(values / cap)
struct SoftCap {
  Slot values;
  float cap;
};

}  // namespace op

using Operation = std::variant<op::Embed, op::RmsNorm, op::MatMul, op::Rope, op::Attention, op::Glu,
                               op::Route, op::ExpertMatMul, op::Mix, op::Add, op::KeepOutputs, op::SoftCap>;

// A model's whole computation, as a list that any back end can interpret. It ends with the logits
// in Slot::logits, and points into the Gguf. All shapes have been checked.
struct Graph {
  std::vector<Operation> operations;
  size_t layers = 0;
  // What keeps the built-in engine from running this model. If there is any, nothing else is valid.
  std::vector<std::string> obstacles;
};

Graph build_graph(const Gguf& model);

}  // namespace gfxcheck
