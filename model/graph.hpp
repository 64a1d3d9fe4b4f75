#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "model/gguf.hpp"

namespace gfxcheck {

// A named matrix of activations, with a row per token. Between Route and Mix, the slots that the experts
// write have a row per token and active expert.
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
  // Several projections side by side, before Slice takes them apart.
  fused,
  // For anything else that a block needs for a few steps.
  first_scratch,
  second_scratch,
  layer_embeddings,
  // How much of a branch each residual stream takes.
  injection,
  index_query,
  index_key,
  index_weights,
  logits
};
inline constexpr size_t slot_count = static_cast<size_t>(Slot::logits) + 1;

// Which two values of a head rotate together: neighbours, or one from each half.
enum class RopePairing { adjacent, halves };

enum class Activation { swiglu, geglu, clamped_swiglu, reglu };

// Which key head a value head reads. With 2 key heads and 4 value heads, `grouped` gives 0 0 1 1, and `tiled`
// gives 0 1 0 1.
enum class HeadSharing { grouped, tiled };

namespace op {

struct Embed {
  const Tensor* table;
  float scale;
  Slot output;
};

// Looks up each token together with those before it: in a table with a part for each head, by a hash.
struct EmbedNgrams {
  const Tensor* table;
  // One for each token of the longest n-gram, from the last one back.
  std::vector<size_t> multipliers;
  // By head. The first heads take two tokens, the next ones three, and so on.
  std::vector<size_t> first_rows;
  std::vector<size_t> row_counts;
  // It stands for each token from before the sequence, or from before the last such token.
  size_t end_token;
  Slot output;
};

// Cuts the test picture into patches, and gives Slot::residual a row for each, in reading order.
struct EmbedPatches {
  int picture_side;
  // For red, green and blue, on a scale from 0 to 1.
  std::vector<double> means;
  std::vector<double> deviations;
  // One for each frame of a video. A still picture goes through all of them.
  std::vector<const Tensor*> kernels;
  const Tensor* bias;
  // A row to add for each patch.
  const Tensor* places;
};

// Joins each square of `size` x `size` patches into one row: their mean, or all of them in reading order.
struct MergePatches {
  Slot input;
  size_t patches_per_side;
  size_t size;
  bool averages;
  Slot output;
};

struct LayerNorm {
  Slot input;
  const Tensor* weight;
  const Tensor* bias;
  float epsilon;
  Slot output;
};

// Normalises each run of `size` values: a whole row, or one head. The weight may be null. It repeats along
// the row.
struct RmsNorm {
  Slot input;
  size_t size;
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

// The weight has a row for each input, and not for each output.
struct TransposedMatMul {
  Slot input;
  const Tensor* weight;
  Slot output;
};

// Each head of the input has a matrix of its own.
struct HeadMatMul {
  Slot input;
  const Tensor* weights;
  Slot output;
};

// Out of every `stride` values of a row, takes `size` of them, from `first` on.
struct Slice {
  Slot input;
  size_t first;
  size_t size;
  size_t stride;
  Slot output;
};

// The row, that many times over.
struct Repeat {
  Slot input;
  size_t times;
  Slot output;
};

// Cuts the row into equal runs, and gives their mean.
struct MeanOfRuns {
  Slot input;
  size_t runs;
  Slot output;
};

// One number for each run of `size` values: the signed square root of the two runs' scaled dot product.
struct Agreement {
  Slot left;
  Slot right;
  size_t size;
  Slot output;
};

// Each head of the output is that head of `left`, and then that head of `right`.
struct JoinHeads {
  Slot left;
  Slot right;
  size_t heads;
  Slot output;
};

struct Rope {
  Slot values;
  size_t head_size;
  RopePairing pairing;
  // Radians per position, for each rotated pair.
  std::vector<double> frequencies;
  float magnitude;
  // If it is set, the rows are patches. The first half of the pairs turn by a patch's row in the picture, and
  // the others by its column.
  size_t patches_per_side = 0;
};

// An indexer. It stores `index_key` in the layer's cache, and chooses the blocks of keys that each token's
// sparse attention sees: those with the highest sum, over its heads, of max(0, `index_query` . key).
struct SelectKeys {
  size_t layer;
  size_t blocks;
  // `index_weights` has a factor for each head.
  bool weighs_heads = false;
  // A token always sees its own block, until that is full.
  size_t block_size = 1;
  // A larger block's key is the mean of its keys, normalised, and rotated to its first position.
  const Tensor* block_norm = nullptr;
  float epsilon = 0;
  Rope block_rope;
};

// Stores `key` and `value` in the layer's cache, then attends from `query`.
struct Attention {
  size_t layer;
  size_t heads;
  size_t kv_heads;
  size_t head_size;
  size_t value_size;
  float scale;
  // How many positions a token sees, itself included. 0 for all.
  size_t window;
  // Per head, the score of one more key whose value is zero. May be null.
  const Tensor* sinks;
  Slot output;
  // It stores nothing, because `layer` is an earlier layer whose cache it shares.
  bool shares_cache = false;
  // A token also sees the later ones of its batch.
  bool sees_ahead = false;
  // A token sees only what the last SelectKeys chose for it.
  bool is_sparse = false;
};

// A causal convolution of each column with its own few taps, in place. The layer's state holds the last
// inputs. The bias may be null.
struct ShortConvolution {
  size_t layer;
  Slot values;
  const Tensor* taps;
  const Tensor* bias;
  bool ends_in_silu;
  // How many positions its taps are apart.
  size_t dilation = 1;
};

// The gated delta rule (Yang et al., 2024). A row of `input` is the queries, the keys and the values. Each
// value head has a state of head_size x head_size.
struct GatedDeltaNet {
  size_t layer;
  Slot input;
  // One number for each value head. The state decays by exp(decay_rates * softplus(step + step_biases)), and
  // takes sigmoid(beta) of the new value.
  Slot beta;
  Slot step;
  const Tensor* step_biases;
  const Tensor* decay_rates;
  size_t key_heads;
  size_t value_heads;
  size_t head_size;
  HeadSharing sharing;
  float epsilon;
  Slot output;
};

// Mamba-2's scan (Dao and Gu, 2024). A row of `input` is x for each head, then B and C for each group of
// heads. Each head has a state of head_size x state_size.
struct SelectiveScan {
  size_t layer;
  Slot input;
  Slot step;
  const Tensor* step_biases;
  const Tensor* decay_rates;
  // How much of x goes straight to the output, for each head.
  const Tensor* skips;
  size_t heads;
  size_t head_size;
  size_t groups;
  size_t state_size;
  Slot output;
};

// Attention without softmax (Qin et al., 2024). A row of `input` is the query, the key and the value of each
// head in turn. Each head has a state of head_size x head_size.
struct LinearAttention {
  size_t layer;
  Slot input;
  // For each head, the share of its state that it keeps from one token to the next.
  std::vector<float> decays;
  size_t head_size;
  Slot output;
};

// gate = activation(gate, up)
struct Glu {
  Activation activation;
  // If it is above 0, the gate is first kept below it, and the size of `up` too.
  float limit = 0;
};

// values *= function(gates). With fewer columns, each gate is for a run of values.
struct Gate {
  enum class Function { sigmoid, silu, identity };
  Slot gates;
  Function function;
  Slot values;
};

// In its tanh form.
struct Gelu {
  Slot values;
};

struct SquaredRelu {
  Slot values;
};

// xIELU (Huang and Schlag, 2024): a parabola above 0, and an exponential curve below.
// The alphas are as the file holds them, before their softplus.
struct Xielu {
  Slot values;
  float positive_alpha;
  float negative_alpha;
  float beta;
  float epsilon;
};

// By `factor`, and by the one number in `weight` unless that is null.
struct Scale {
  Slot values;
  float factor;
  const Tensor* weight = nullptr;
};

// Picks each token's highest experts from `router`, and weighs them by their scores.
struct Route {
  enum class Scoring { softmax, sigmoid };
  size_t active;
  Scoring scoring = Scoring::softmax;
  // The weights of the picked experts add up to 1, before `scale`.
  bool normalises = true;
  float scale = 1;
  // Added to the scores for picking, and not for weighing. May be null.
  const Tensor* picking_biases = nullptr;
  // Experts are picked only from the groups whose best two scores have the highest sums.
  size_t groups = 1;
  size_t active_groups = 1;
  // The model takes the softmax of the picked scores alone. That gives the same weights as normalising.
  bool picks_first = false;
};

// The input has a row per token, or a row per token and active expert.
struct ExpertMatMul {
  Slot input;
  const Tensor* weights;
  const Tensor* biases;
  Slot output;
  // One factor for each expert. May be null.
  const Tensor* scales = nullptr;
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

using Operation =
    std::variant<op::Embed, op::RmsNorm, op::MatMul, op::HeadMatMul, op::Slice, op::JoinHeads, op::Rope,
                 op::Attention, op::ShortConvolution, op::GatedDeltaNet, op::SelectiveScan, op::Glu, op::Gate,
                 op::SquaredRelu, op::Scale, op::Route, op::ExpertMatMul, op::Mix, op::Add, op::KeepOutputs,
                 op::SoftCap, op::EmbedPatches, op::MergePatches, op::LayerNorm, op::TransposedMatMul,
                 op::Gelu, op::EmbedNgrams, op::Repeat, op::MeanOfRuns, op::Agreement, op::SelectKeys,
                 op::LinearAttention, op::Xielu>;

struct VisionEncoder;

// A model's whole computation, as a list that any back end can interpret. It ends with the logits
// in Slot::logits, and points into the Gguf. All shapes have been checked.
struct Graph {
  std::string architecture;
  std::vector<Operation> operations;
  size_t layers = 0;
  // What keeps the built-in engine from running this model. If there is any, nothing else is valid.
  std::vector<std::string> obstacles;
  // Null unless the model has a projector.
  std::shared_ptr<const VisionEncoder> vision;
};

// Turns the test picture into embeddings for a language model.
struct VisionEncoder {
  // How the language model takes them.
  enum class Layout {
    // Each has a position of its own, and they all see each other.
    sequence,
    // They share a time, and each has a row and a column. Rotated pairs turn by these three in turn.
    grid,
  };
  // It ends with the embeddings in Slot::branch.
  Graph graph;
  Layout layout = Layout::sequence;
  size_t patches = 0;
  size_t tokens_per_side = 0;
};

Graph build_graph(const Gguf& model);

}  // namespace gfxcheck
