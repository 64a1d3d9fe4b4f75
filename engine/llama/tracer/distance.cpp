#include "distance.hpp"

#include <algorithm>
#include <cmath>

namespace gfxcheck::tracer {

Distance distance_between(const std::vector<float>& expected, const std::vector<float>& actual,
                          const std::vector<float>& before, size_t columns) {
  constexpr double tiny = 1e-30;
  const auto counts = [&](size_t index) {
    return std::isfinite(expected[index]) &&
           (before.empty() || before[index] != expected[index] || before[index] != actual[index]);
  };
  Distance distance;
  double size = 0;
  for (size_t first = 0; first < expected.size(); first += columns) {
    double row_size = 0;
    double counted = tiny;
    for (size_t index = first; index < first + columns; ++index) {
      if (counts(index)) {
        row_size += static_cast<double>(expected[index]) * expected[index];
        ++counted;
      }
    }
    size += row_size;
    // A short row says little about how large its values usually are.
    const double usual = columns >= 16 ? std::sqrt(row_size / counted) : INFINITY;
    for (size_t index = first; index < first + columns; ++index) {
      if (counts(index)) {
        const double miss = std::abs(static_cast<double>(actual[index]) - expected[index]);
        distance.non_finite = distance.non_finite || !std::isfinite(miss);
        distance.error += std::isfinite(miss) ? miss * miss : 0;
        distance.worst = std::max(
            distance.worst, std::isfinite(miss) ? miss / (std::abs(expected[index]) + usual + tiny) : 0);
      }
    }
  }
  distance.error = std::sqrt(distance.error / (size + tiny));
  return distance;
}

}  // namespace gfxcheck::tracer
