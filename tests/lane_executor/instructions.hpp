// engine/builtin/hip/amd_instructions.hpp, by what AMD's instruction set manuals say that each does.
#pragma once

#define DEVICE [[gnu::always_inline]] inline
#define SHARED [[gnu::section(SHARED_SECTION)]] static
#define UNROLL _Pragma("GCC unroll 8")

#include "engine/builtin/hip/language.hpp"

DEVICE uint lane_count() {
  return executor::place.lanes;
}
DEVICE uint thread_index() {
  return executor::place.thread;
}
DEVICE uint group_x() {
  return executor::place.group[0];
}
DEVICE uint group_y() {
  return executor::place.group[1];
}
DEVICE uint group_z() {
  return executor::place.group[2];
}
DEVICE uint reported_lane_count() {
  return executor::place.lanes;
}
DEVICE void barrier() {
  executor::wait_at_barrier();
}

// An exchange faults unless the whole wave takes part.
DEVICE uint active_lane_count() {
  return executor::exchange(executor::place.lanes, 0);
}

template <class T>
DEVICE T* in_memory(Address at) {
  const std::span<std::byte> allocation = executor::allocations[(at >> 32U) % executor::allocations.size()];
  const size_t offset = at & 0xffffffffU;
  if (offset + sizeof(T) > allocation.size() || offset % alignof(T) != 0) {
    executor::fault("an address is outside its buffer, or not aligned");
  }
  return reinterpret_cast<T*>(&allocation[offset]);
}

template <int Control>
DEVICE uint move_dpp(uint word) {
  const uint lane = executor::place.thread % executor::place.lanes;
  if constexpr (Control <= 0xff) {  // quad_perm: two bits name the source of each lane of four.
    return executor::exchange(word, lane / 4 * 4 + (Control >> (lane % 4 * 2)) % 4);
  } else {
    static_assert(Control == 0x140 || Control == 0x141, "row_mirror and row_half_mirror");
    constexpr uint row = Control == 0x140 ? 16 : 8;
    return executor::exchange(word, lane / row * row + (row - 1 - lane % row));
  }
}

DEVICE uint backward_permute(uint byte_address, uint word) {
  return executor::exchange(word, byte_address / 4);
}

DEVICE uint permute_bytes(uint high, uint low, uint selectors) {
  const Address both = Address{high} << 32U | low;
  uint result = 0;
  for (uint shift = 0; shift < 32; shift += 8) {
    const uint selector = selectors >> shift & 0xffU;
    if (selector > 7) {
      executor::fault("a permute's selector would make a constant or a sign");
    }
    result |= static_cast<uint>(both >> (8 * selector) & 0xffU) << shift;
  }
  return result;
}

DEVICE float log(float value) {
  return std::log(value);
}
DEVICE float exp(float value) {
  return std::exp(value);
}
DEVICE float inversesqrt(float value) {
  return 1 / std::sqrt(value);
}
DEVICE float roundEven(float value) {
  return std::nearbyint(value);
}
DEVICE float sin(float angle) {
  return std::sin(angle);
}
DEVICE float cos(float angle) {
  return std::cos(angle);
}

inline const std::array<float, 65536> all_halves = [] {
  std::array<float, 65536> values{};
  std::ranges::generate(values, [bits = uint16_t{0}]() mutable { return fp16_ieee_to_fp32_value(bits++); });
  return values;
}();

DEVICE float low_half(uint word) {
  return all_halves[word & 0xffffU];
}

DEVICE uint pack_half_pair(float low, float high) {
  return fp16_ieee_from_fp32_value(low) | uint{fp16_ieee_from_fp32_value(high)} << 16U;
}
