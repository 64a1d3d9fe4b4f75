#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace gfxcheck {

// exp(x) to within 2 ulp, and 0 below exp(-80). Unlike std::exp, a loop over it vectorises.
inline float exponential(float x) {
  constexpr float rounder = 0x1.8p23F;  // Adding it leaves the nearest integer in the low bits.
  const float clamped = std::min(std::max(x, -80.0F), 88.0F);
  const float shifted = clamped * 1.44269504F + rounder;
  const float twos = shifted - rounder;
  const float rest = clamped - twos * 0.693359375F + twos * 2.12194440e-4F;
  float series = 1.0F / 5040;
  for (const float coefficient : {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F}) {
    series = series * rest + coefficient;
  }
  const auto power = std::bit_cast<float>((std::bit_cast<uint32_t>(shifted) + 127U) << 23U);
  return x < -80.0F ? 0.0F : series * power;
}

}  // namespace gfxcheck
