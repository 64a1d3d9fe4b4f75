#pragma once

#include <map>

#include "tensor.hpp"

namespace gfxcheck::tracer {

// Nodes that the device computes in one go, with what they were given.
class Step {
public:
  // Before the device computes it, since a node may overwrite its own input.
  void add(Tensor* node);

  const std::vector<Tensor*>& nodes() const { return nodes_; }
  bool holds(const Tensor* node) const;

  enum class Arithmetic { float32, usual };
  using Results = std::map<const Tensor*, Bytes>;
  Results compute_on_cpu(Arithmetic arithmetic) const;

  // Of a node, or of a view of one.
  static std::vector<float> values_in(const Results& results, Tensor* tensor);
  // What a node that writes into an existing tensor found there. Else empty.
  std::vector<float> earlier_values(Tensor* tensor) const;

private:
  std::vector<Tensor*> nodes_;
  Results inputs_;
  Results overwritten_;
};

}  // namespace gfxcheck::tracer
