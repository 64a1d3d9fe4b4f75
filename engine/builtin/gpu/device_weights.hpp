#pragma once

#include <optional>
#include <unordered_map>

#include "engine/builtin/gpu/device_memory.hpp"
#include "engine/builtin/graph.hpp"

namespace gfxcheck {

// What keeps a model off a GPU, as the object of "lacks".
std::optional<std::string> gpu_obstacle(const Graph& graph);

// A graph's constants, on the device. Matrices stay in their own format.
class DeviceWeights {
public:
  DeviceWeights(const Graph& graph, DeviceMemory& memory);

  kernels::Weights matrix(const Tensor* tensor) const { return matrices_.at(tensor); }
  // As floats. 0 for null.
  Address vector(const Tensor* tensor) const { return tensor != nullptr ? tables_.at(tensor) : 0; }
  Address turns(const op::Rope& rope) const { return tables_.at(&rope); }

private:
  std::unordered_map<const Tensor*, kernels::Weights> matrices_;
  std::unordered_map<const void*, Address> tables_;
};

}  // namespace gfxcheck
