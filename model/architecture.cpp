#include "model/architecture.hpp"

#include <algorithm>
#include <array>

namespace gfxcheck {
namespace {

constexpr std::array architectures{
    Architecture{.name = "llama", .rope = RopePairing::adjacent},
    Architecture{.name = "qwen2", .query_key_value_biases = true},
    Architecture{.name = "qwen3", .head_norms = true},
    Architecture{.name = "qwen3moe", .head_norms = true},
    Architecture{.name = "gemma3",
                 .activation = Activation::geglu,
                 .head_norms = true,
                 .post_norms = true,
                 .scales_embeddings = true,
                 .full_attention_period = 6,
                 .windowed_rope_base = 10000,
                 .layers_with_width_scaled_queries = 62},
    Architecture{.name = "gpt-oss",
                 .activation = Activation::clamped_swiglu,
                 .feed_forward_norm = "post_attention_norm",
                 .query_key_value_biases = true,
                 .other_biases = true,
                 .attention_sinks = true,
                 .full_attention_period = 2},
};

}  // namespace

const Architecture* find_architecture(std::string_view name) {
  const auto found = std::ranges::find(architectures, name, &Architecture::name);
  return found == architectures.end() ? nullptr : &*found;
}

}  // namespace gfxcheck
