#include "validation/operation_coverage.hpp"

#include <algorithm>

namespace gfxcheck {

void add_to_coverage(const CaseResult& result, std::vector<ModelRecord>& models) {
  if ((result.status != Status::pass && result.status != Status::fail) || !result.has_comparisons() ||
      result.operations.empty()) {
    return;
  }
  ModelRecord& model = *std::ranges::find(models, result.model, &ModelRecord::name);
  for (auto [device, operations] : result.operations) {
    Words& all = model.operations[device];
    operations.insert(all.begin(), all.end());
    all.assign(operations.begin(), operations.end());

    bool has_canaries = false;
    for (const ModelRecord& other : models) {
      if (other.is_canary && other.operations.contains(device)) {
        has_canaries = true;
        for (const std::string& reached : other.operations.at(device)) {
          operations.erase(reached);
        }
      }
    }
    if (has_canaries && !model.is_canary) {
      model.operations_beyond_canaries[device].assign(operations.begin(), operations.end());
    }
  }
}

}  // namespace gfxcheck
