#pragma once

#include <array>
#include <functional>
#include <map>

#include "engine/builtin/backend.hpp"
#include "engine/builtin/cpu/attention.hpp"
#include "engine/builtin/cpu/experts.hpp"

namespace gfxcheck {

// By default, float32 throughout, from the exactly decoded weights.
struct Arithmetic {
  // If set, apply every rounding that a sound engine with this kind of cache may.
  std::optional<KvType> rounded_for;
  // Take the runner-up expert wherever the router's lead is smaller. See cpu::Routing.
  float overturned_lead = 0;
};

// The reference. Copying it copies its caches.
class CpuBackend : public Backend {
public:
  explicit CpuBackend(const Graph& graph, const Arithmetic& arithmetic = {})
      : graph_(&graph), arithmetic_(arithmetic) {}

  void decode(const std::vector<Segment>& segments, const RowHandler& on_row) override;
  void forget(const step::Forget& range) override;

  // Over everything decoded so far. Infinite for a dense model.
  float narrowest_router_lead() const { return narrowest_router_lead_; }

  // If set, it is called after each operation.
  std::function<void()> after_operation;

private:
  // Their positions count the picture's tokens, if there is one.
  void decode_in_cache(const Segment& segment, const RowHandler& on_row);
  void run_piece(Segment piece);
  void read_picture(int sequence);
  int picture_tokens() const;
  int place_in_cache(int position) const { return position > 0 ? position + picture_tokens() : 0; }
  bool is_in_picture() const { return piece_.position > 0 && piece_.position <= picture_tokens(); }
  std::vector<int> rope_positions(const op::Rope& rope, size_t row) const;

  void execute(const op::Embed& embed);
  void execute(const op::EmbedPatches& embed);
  void execute(const op::MergePatches& merge);
  void execute(const op::LayerNorm& norm);
  void execute(const op::TransposedMatMul& matmul);
  void execute(const op::Gelu& gelu);
  void execute(const op::EmbedNgrams& embed);
  void execute(const op::Repeat& repeat);
  void execute(const op::MeanOfRuns& mean);
  void execute(const op::Agreement& agreement);
  void execute(const op::SelectKeys& select);
  void execute(const op::RmsNorm& norm);
  void execute(const op::MatMul& matmul);
  void execute(const op::HeadMatMul& matmul);
  void execute(const op::Slice& slice);
  void execute(const op::JoinHeads& join);
  void execute(const op::Rope& rope);
  void execute(op::Attention attention);
  void execute(const op::ShortConvolution& convolution);
  void execute(const op::GatedDeltaNet& net);
  void execute(const op::SelectiveScan& scan);
  void execute(const op::LinearAttention& attention);
  void execute(const op::Glu& glu);
  void execute(const op::Gate& gate);
  void execute(const op::SquaredRelu& relu);
  void execute(const op::Xielu& xielu);
  void execute(const op::Scale& scale);
  void execute(const op::Route& route);
  void execute(const op::ExpertMatMul& matmul);
  void execute(const op::Mix& mix);
  void execute(const op::Add& add);
  void execute(const op::KeepOutputs& keep);
  void execute(const op::SoftCap& soft_cap);

  cpu::Matrix& at(Slot slot) { return slots_.at(static_cast<size_t>(slot)); }
  std::optional<cpu::Noise> next_noise();
  // Engines may compute a recurrence in chunks, as matrix products with that many terms.
  void add_chunk_error(Slot sums, size_t terms);
  cpu::LayerCache& recurrent_layer(size_t layer);

  const Graph* graph_;
  Arithmetic arithmetic_;
  cpu::Noise noise_{0};
  std::map<int, cpu::SequenceCache> caches_;
  // Its embeddings, once it has been encoded.
  cpu::Matrix picture_;
  float narrowest_router_lead_ = std::numeric_limits<float>::infinity();

  // The tokens being computed, and their intermediate values.
  Segment piece_;
  std::array<cpu::Matrix, slot_count> slots_;
  cpu::Routing routing_;
  cpu::KeySelection selection_;
};

}  // namespace gfxcheck
