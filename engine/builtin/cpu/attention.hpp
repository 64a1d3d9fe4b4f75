#pragma once

#include <optional>
#include <vector>

#include "engine/builtin/cpu/matrix.hpp"
#include "engine/builtin/cpu/rounding.hpp"
#include "engine/builtin/graph.hpp"

namespace gfxcheck::cpu {

// A row of all KV heads for each position.
struct LayerCache {
  std::vector<float> keys;
  std::vector<float> values;
};

struct SequenceCache {
  std::vector<LayerCache> layers;
  // Ranges that were dropped while later positions stayed.
  std::vector<step::Forget> holes;
};

void store_in_cache(const Matrix& rows, size_t first_position, std::vector<float>& cache);

// The queries are consecutive tokens, whose own keys and values are already in the cache.
void attend(const op::Attention& attention, const Matrix& queries, size_t first_position,
            const SequenceCache& cache, const std::optional<Noise>& noise, Matrix& output);

}  // namespace gfxcheck::cpu
