#pragma once

#include <string_view>

namespace gfxcheck {

// Which two values of a head rotate together: neighbours, or one from each half.
enum class RopePairing { adjacent, halves };

enum class Activation { swiglu, geglu, clamped_swiglu };

// How a family of models differs from llama, beyond what a file's metadata says.
// The graph builder and the canary writer both work from this.
struct Architecture {
  std::string_view name;
  RopePairing rope = RopePairing::halves;
  Activation activation = Activation::swiglu;
  std::string_view feed_forward_norm = "ffn_norm";

  bool query_key_value_biases = false;
  // On the attention output, the router and the experts.
  bool other_biases = false;
  bool head_norms = false;
  // Each branch is normalised again before it joins the residual.
  bool post_norms = false;
  bool attention_sinks = false;
  bool scales_embeddings = false;

  // Every nth layer sees the whole context, and the others a sliding window. 0 for no windows.
  int full_attention_period = 0;
  // If set, windowed layers use this base and no RoPE scaling.
  float windowed_rope_base = 0;
  // At this depth, queries are scaled by width / heads in place of the head size. GGUF doesn't
  // record it, so llama.cpp tells Gemma 3 27B by its layer count.
  int layers_with_width_scaled_queries = 0;
};

const Architecture* find_architecture(std::string_view name);

}  // namespace gfxcheck
