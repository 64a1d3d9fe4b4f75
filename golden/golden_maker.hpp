#pragma once

#include "golden/reference.hpp"
#include "host/cache.hpp"

namespace gfxcheck {

struct GoldenOrder {
  const Gguf* model = nullptr;
  std::string model_sha256;
  RowForm form = RowForm::compact;
  Coverage coverage;
};

// Fails only if the reference does. Rows go through a file, so memory doesn't grow with them.
std::variant<Golden, Failure> make_golden(const GoldenOrder& order, Reference& reference,
                                          const fs::path& path);

// Where the cache keeps it. The name covers everything that the contents depend on.
fs::path cached_golden_path(const GoldenOrder& order, const Producer& producer, const Cache& cache);

// Nothing if it is missing or damaged.
std::optional<Golden> open_cached_golden(const GoldenOrder& order, const fs::path& path);

struct GoldenCost {
  double seconds = 0;
  // Beyond the mapped model.
  uint64_t memory = 0;
};

// From the model's sizes and a brief measurement of this machine.
GoldenCost estimate_cost(const GoldenOrder& order);

}  // namespace gfxcheck
