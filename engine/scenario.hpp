#pragma once

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/token.hpp"

namespace gfxcheck {

// From finest to coarsest.
enum class KvType { f16, q8_0, q4_0 };
inline constexpr std::array kv_types{KvType::f16, KvType::q8_0, KvType::q4_0};

std::string_view name_of(KvType type);

enum class Placement { one_device, partial_offload, layer_split, row_split, tensor_split };
inline constexpr std::array placements{Placement::one_device, Placement::partial_offload,
                                       Placement::layer_split, Placement::row_split, Placement::tensor_split};

std::string_view name_of(Placement placement);
// llama.cpp's word for it after --split-mode.
std::string split_mode_of(Placement placement);

// What is fixed when an engine starts. Scenarios with equal settings share a process.
struct Settings {
  int micro_batch = 128;
  int sequences = 1;
  bool unified_cache = false;
  bool flash_attention = false;
  KvType kv = KvType::f16;
  Placement placement = Placement::one_device;
  // The user asked to keep some of the model on the CPU.
  bool cpu_may_help = false;

  bool operator==(const Settings&) const = default;
  bool splits() const {
    return placement != Placement::one_device && placement != Placement::partial_offload;
  }
};

// Consecutive tokens of one sequence. The last `outputs` of them want logits.
struct Segment {
  int sequence = 0;
  int position = 0;
  Tokens tokens;
  int outputs = 0;

  int end() const { return position + static_cast<int>(tokens.size()); }
  // Its positions from `first` up to `stop`.
  Segment part(int first, int stop) const;
};

namespace step {

// One batch, with at most one segment per sequence. Phases are judged apart.
struct Decode {
  std::string phase;
  std::vector<Segment> segments;
};

// Greedy generation from an empty cache: prompt i in sequence i, all at once.
struct Generate {
  std::vector<Tokens> prompts;
  int count = 0;
};

// Drops the positions from `first` up to `end` from a sequence's cache.
struct Forget {
  int sequence = 0;
  int first = 0;
  int end = 0;
};

struct Clear {};

}  // namespace step

using Step = std::variant<step::Decode, step::Generate, step::Forget, step::Clear>;

// Work for an engine. It starts from an empty cache.
struct Scenario {
  std::string name;
  Settings settings;
  std::vector<Step> steps;

  // Positions needed by the longest sequence.
  int length() const;
};

// The same work, asking only for the last row of each segment.
Scenario with_last_rows_only(Scenario scenario);

}  // namespace gfxcheck
