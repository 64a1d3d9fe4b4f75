#pragma once

#include <cstddef>
#include <vector>

namespace gfxcheck::tracer {

// See record.hpp.
struct Distance {
  double error = 0;
  double worst = 0;
  bool non_finite = false;
};

// It leaves out the values that should not be finite, and those that both left as they were `before`.
Distance distance_between(const std::vector<float>& expected, const std::vector<float>& actual,
                          const std::vector<float>& before, size_t columns);

}  // namespace gfxcheck::tracer
