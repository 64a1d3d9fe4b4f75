#include <algorithm>

#include "engine/engine.hpp"

namespace gfxcheck {

uint64_t usual_memory_for(const Launch& launch, uint64_t context) {
  // A CUDA or ROCm context with its BLAS. Vulkan takes less.
  constexpr uint64_t driver_bytes = uint64_t{640} << 20U;
  constexpr uint64_t most_rows = 2048;
  const Gguf& model = *launch.model;
  const uint64_t width = model.dimension("embedding_length").value_or(0);
  // Where each layer has its own count of heads, the width stands in for it.
  const uint64_t heads = model.dimension("attention.head_count").value_or(static_cast<int>(width / 32));
  const uint64_t kv_heads = model.dimension("attention.head_count_kv").value_or(static_cast<int>(heads));
  const uint64_t kv_width = model.head_size() > 0 ? kv_heads * model.head_size() : width;
  const uint64_t cache = 2 * context * model.dimension("block_count").value_or(0) * kv_width;
  const uint64_t scores = launch.settings.flash_attention ? context : heads * context;
  const uint64_t activations =
      2 * (scores + 32 * width + model.vocabulary_size()) * launch.settings.micro_batch;
  const uint64_t logits = std::min(context, most_rows) * model.vocabulary_size();
  const uint64_t weights =
      model.size_in_bytes() + (model.projector() != nullptr ? 2 * model.projector()->size_in_bytes() : 0);
  return driver_bytes + weights + weights / 8 + sizeof(float) * (cache + activations + logits);
}

}  // namespace gfxcheck
