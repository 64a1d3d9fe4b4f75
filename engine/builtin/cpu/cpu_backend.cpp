#include "engine/builtin/cpu/cpu_backend.hpp"

#include <algorithm>

namespace gfxcheck {
namespace {

// Enough to hide the cost of decoding weights, and at most 0.5 GB of logits at 262,144 tokens.
constexpr int tokens_per_piece = 512;

}  // namespace

void CpuBackend::decode(const std::vector<Segment>& segments, const RowHandler& on_row) {
  for (Segment segment : segments) {
    if (graph_->vision && segment.position == 0) {
      decode_in_cache(segment.part(0, 1), on_row);
      read_picture(segment.sequence);
      segment = segment.part(1, segment.end());
    }
    const int shift = place_in_cache(segment.position) - segment.position;
    segment.position += shift;
    decode_in_cache(segment, [&](int sequence, int place, std::span<const float> logits) {
      on_row(sequence, place - shift, logits);
    });
  }
}

void CpuBackend::decode_in_cache(const Segment& segment, const RowHandler& on_row) {
  cpu::SequenceCache& cache = caches_[segment.sequence];
  if (segment.position == 0) {
    cache = {};
  }
  for (step::Forget& hole : cache.holes) {
    hole.end = std::min(hole.end, segment.position);
  }
  std::erase_if(cache.holes, [](const step::Forget& hole) { return hole.end <= hole.first; });

  for (int first = segment.position; first < segment.end(); first += tokens_per_piece) {
    const int end = std::min(segment.end(), first + tokens_per_piece);
    run_piece(segment.part(first, end));
    for (int row = 0; row < piece_.outputs; ++row) {
      on_row(segment.sequence, end - piece_.outputs + row, at(Slot::logits).row(row));
    }
  }
}

void CpuBackend::run_piece(Segment piece) {
  piece_ = std::move(piece);
  cpu::SequenceCache& cache = caches_[piece_.sequence];
  cache.layers.resize(graph_->layers);
  for (const Operation& operation : graph_->operations) {
    std::visit([this](const auto& typed) { execute(typed); }, operation);
    if (after_operation) {
      after_operation();
    }
  }
  cache.length = piece_.end();
}

void CpuBackend::read_picture(int sequence) {
  if (picture_.rows() == 0) {
    CpuBackend encoder(graph_->vision->graph, arithmetic_);
    // An encoder keeps no cache, so its keys are never quantised.
    if (arithmetic_.rounded_for) {
      encoder.arithmetic_.rounded_for = KvType::f16;
    }
    encoder.run_piece({.tokens = Tokens(graph_->vision->patches)});
    picture_ = encoder.at(Slot::branch);
  }
  run_piece({sequence, 1, Tokens(picture_.rows())});
}

int CpuBackend::picture_tokens() const {
  const size_t side = graph_->vision ? graph_->vision->tokens_per_side : 0;
  return static_cast<int>(side * side);
}

std::vector<int> CpuBackend::rope_positions(const op::Rope& rope, size_t row) const {
  const int index = static_cast<int>(row);
  if (const auto side = static_cast<int>(rope.patches_per_side); side != 0) {
    std::vector<int> positions(rope.frequencies.size() / 2, index / side);
    positions.resize(rope.frequencies.size(), index % side);
    return positions;
  }
  if (!graph_->vision || graph_->vision->layout != VisionEncoder::Layout::grid || piece_.position == 0) {
    return {piece_.position + index};
  }
  const auto side = static_cast<int>(graph_->vision->tokens_per_side);
  if (is_in_picture()) {
    return {piece_.position, piece_.position + index / side, piece_.position + index % side};
  }
  return {piece_.position + index - picture_tokens() + side};
}

void CpuBackend::forget(const step::Forget& range) {
  caches_[range.sequence].holes.push_back(
      {range.sequence, place_in_cache(range.first), place_in_cache(range.end)});
}

}  // namespace gfxcheck
