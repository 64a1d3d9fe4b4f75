#pragma once

#include <algorithm>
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
  // HIP or CUDA puts the model in memory that the GPU shares with the CPU.
  bool unified_memory = false;
  // The cache holds 32-bit floats. It is held to the limits of `kv`, which is then f16.
  bool f32_cache = false;

  bool operator==(const Settings&) const = default;
  // llama.cpp's name for it.
  std::string cache_type() const { return std::string(f32_cache ? "f32" : name_of(kv)); }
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

// Copies a sequence's state out of the engine. It replaces the earlier copy.
struct Save {
  // A checkpoint leaves out the keys and values that Forget can take back.
  enum class Extent { whole, checkpoint };
  int sequence = 0;
  Extent extent = Extent::whole;
};

// Puts the copy back. It was made when the sequence had `position` tokens.
struct Restore {
  int sequence = 0;
  int position = 0;
};

}  // namespace step

using Step = std::variant<step::Decode, step::Generate, step::Forget, step::Clear, step::Save, step::Restore>;

// Work for an engine. It starts from an empty cache.
struct Scenario {
  std::string name;
  Settings settings;
  std::vector<Step> steps;

  // Positions needed by the longest sequence.
  int length() const;
  template <class Kind>
  bool has() const {
    return std::ranges::any_of(steps, [](const Step& step) { return std::holds_alternative<Kind>(step); });
  }
};

// A recurrent state can't drop its last tokens. So in place of each Forget, this goes back to a checkpoint
// and reads the tokens that are kept again, as llama-server does.
Scenario with_checkpoints(Scenario scenario);

// The same work, asking only for the last row of each segment.
Scenario with_last_rows_only(Scenario scenario);

}  // namespace gfxcheck
