#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace gfxcheck {

// SplitMix64, with distributions made of integer steps and single IEEE operations. The standard
// library's distributions differ between vendors; these give the same bits everywhere.
class Random {
public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // An independent stream for each label.
  Random(uint64_t seed, std::string_view label) : state_(mix(seed)) {
    for (const char letter : label) {
      state_ = mix(state_ + increment + static_cast<unsigned char>(letter));
    }
  }

  static constexpr uint64_t mix(uint64_t value) {
    value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9ULL;
    value = (value ^ (value >> 27U)) * 0x94d049bb133111ebULL;
    return value ^ (value >> 31U);
  }

  uint64_t next() { return mix(state_ += increment); }
  uint64_t below(uint64_t bound) { return next() % bound; }
  float sign() { return (next() & 1U) != 0 ? 1.0F : -1.0F; }

  float between(float low, float high) {
    return low + (high - low) * (static_cast<float>(next() >> 40U) * 0x1p-24F);
  }

  // Mean 0 and variance 1: the sum of four uniform values.
  float bell() {
    const uint64_t bits = next();
    const auto sum = static_cast<int>((bits & 0xffffU) + ((bits >> 16U) & 0xffffU) +
                                      ((bits >> 32U) & 0xffffU) + (bits >> 48U));
    return static_cast<float>(sum - 131070) * (1.7320508F / 65536);
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

private:
  static constexpr uint64_t increment = 0x9e3779b97f4a7c15ULL;
  uint64_t state_;
};

}  // namespace gfxcheck
