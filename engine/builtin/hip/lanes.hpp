// The lane interface in C++. The includer has defined the instructions:
// those of amd_instructions.hpp and amd_lanes.hpp, or of nvidia_instructions.hpp.
#pragma once

#include "../kernels/arguments.hpp"

DEVICE uint lane_index() {
  return thread_index() % lane_count();
}

DEVICE uint wave_index() {
  return thread_index() / lane_count();
}

template <class T>
DEVICE T min(T left, T right) {
  return right < left ? right : left;
}

template <class T>
DEVICE T max(T left, T right) {
  return right > left ? right : left;
}

DEVICE float abs(float value) {
  return max(value, -value);
}

// NOLINTBEGIN(readability-identifier-naming): GLSL's names.
DEVICE float uintBitsToFloat(uint bits) {
  return same_bits<float>(bits);
}

DEVICE uint floatBitsToUint(float value) {
  return same_bits<uint>(value);
}
// NOLINTEND(readability-identifier-naming)

DEVICE float wave_sum(float value) {
  UNROLL for (uint half_size = 1; half_size < lane_count(); half_size *= 2) {
    value += other_half(value, half_size);
  }
  return value;
}

DEVICE float wave_max(float value) {
  UNROLL for (uint half_size = 1; half_size < lane_count(); half_size *= 2) {
    value = max(value, other_half(value, half_size));
  }
  return value;
}

#define GFXCHECK_LOAD(name, Result, Stored) \
  DEVICE Result name(Address at) {          \
    return *in_memory<Stored>(at);          \
  }
GFXCHECK_LOAD(load_byte, uint, unsigned char)
GFXCHECK_LOAD(load_signed_byte, int, signed char)
GFXCHECK_LOAD(load_short, uint, unsigned short)
GFXCHECK_LOAD(load_signed_short, int, short)
GFXCHECK_LOAD(load_word, uint, uint)
GFXCHECK_LOAD(load_float, float, float)
GFXCHECK_LOAD(load_run, uvec4, uvec4)

#define GFXCHECK_STORE(name, Given, Stored)              \
  DEVICE void name(Address at, Given value) {            \
    *in_memory<Stored>(at) = static_cast<Stored>(value); \
  }
GFXCHECK_STORE(store_short, uint, unsigned short)
GFXCHECK_STORE(store_word, uint, uint)
GFXCHECK_STORE(store_float, float, float)
GFXCHECK_STORE(store_run, uvec4, uvec4)

DEVICE float high_half(uint word) {
  return low_half(word >> 16U);
}

DEVICE float signed_byte_of_short(uint word, uint which) {
  return static_cast<signed char>(static_cast<unsigned short>(word) >> (8U * which));
}

DEVICE vec4 signed_bytes(uint word) {
  vec4 bytes;
  UNROLL for (uint i = 0; i < 4; ++i) {
    bytes[i] = static_cast<signed char>(word >> (8U * i));
  }
  return bytes;
}

DEVICE int dot_bytes(uint left, uint right, int sum) {
#ifdef HAS_DOT_BYTES
  return dot_bytes_instruction(left, right, sum);
#else
  UNROLL for (uint shift = 0; shift < 32; shift += 8) {
    sum += static_cast<signed char>(left >> shift) * static_cast<signed char>(right >> shift);
  }
  return sum;
#endif
}

DEVICE float dot_halves(uint left, uint right, float sum) {
#ifdef HAS_DOT_HALVES
  return dot_halves_instruction(left, right, sum);
#else
  return sum + low_half(left) * low_half(right) + high_half(left) * high_half(right);
#endif
}
