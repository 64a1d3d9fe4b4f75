#include "model/formats.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fp16.h>

#include "support/bytes.hpp"
#include "support/parallel.hpp"

namespace gfxcheck {
namespace {

using Block = const uint8_t*;

inline float half_at(Block bytes) {
  return fp16_ieee_to_fp32_value(load<uint16_t>(bytes));
}

// Field `index` of `width` bits, counted from the low end of the byte.
inline int field(uint8_t byte, int index, int width) {
  return (byte >> (index * width)) & ((1 << width) - 1);
}

// 16 bytes hold 32 codes: the low halves first, then the high halves.
template <class ToValue>
inline void unpack_nibbles(Block codes, float* out, const ToValue& to_value) {
  for (int i = 0; i < 16; ++i) {
    out[i] = to_value(codes[i] & 15, i);
    out[i + 16] = to_value(codes[i] >> 4, i + 16);
  }
}

inline float scaled(float scale, int code) {
  return scale * static_cast<float>(code);
}

inline void f32(Block block, float* out) {
  *out = load<float>(block);
}

inline void f16(Block block, float* out) {
  *out = half_at(block);
}

inline void bf16(Block block, float* out) {
  *out = std::bit_cast<float>(uint32_t{load<uint16_t>(block)} << 16U);
}

inline void q8_0(Block block, float* out) {
  const float scale = half_at(block);
  for (int i = 0; i < 32; ++i) {
    out[i] = scaled(scale, static_cast<int8_t>(block[2 + i]));
  }
}

inline void q4_0(Block block, float* out) {
  unpack_nibbles(block + 2, out, [scale = half_at(block)](int code, int) { return scaled(scale, code - 8); });
}

inline void q4_1(Block block, float* out) {
  const float scale = half_at(block);
  const float offset = half_at(block + 2);
  unpack_nibbles(block + 4, out, [=](int code, int) { return scaled(scale, code) + offset; });
}

inline int with_fifth_bit(int code, uint32_t fifth_bits, int index) {
  return code | static_cast<int>((fifth_bits >> index) & 1U) << 4;
}

inline void q5_0(Block block, float* out) {
  const float scale = half_at(block);
  const auto fifth = load<uint32_t>(block + 2);
  unpack_nibbles(block + 6, out,
                 [=](int code, int i) { return scaled(scale, with_fifth_bit(code, fifth, i) - 16); });
}

inline void q5_1(Block block, float* out) {
  const float scale = half_at(block);
  const float offset = half_at(block + 2);
  const auto fifth = load<uint32_t>(block + 4);
  unpack_nibbles(block + 8, out,
                 [=](int code, int i) { return scaled(scale, with_fifth_bit(code, fifth, i)) + offset; });
}

// Of 256 two-bit codes, the `i`th in the `group`th run of 16.
inline int two_bit_code(Block codes, int group, int i) {
  return field(codes[group / 8 * 32 + group % 2 * 16 + i], group % 8 / 2, 2);
}

inline void q2_k(Block block, float* out) {
  for (int group = 0; group < 16; ++group) {
    const float scale = scaled(half_at(block + 80), block[group] & 15);
    const float minimum = scaled(half_at(block + 82), block[group] >> 4);
    for (int i = 0; i < 16; ++i) {
      out[group * 16 + i] = scaled(scale, two_bit_code(block + 16, group, i)) - minimum;
    }
  }
}

inline void q3_k(Block block, float* out) {
  for (int group = 0; group < 16; ++group) {
    const int group_scale =
        field(block[96 + group % 8], group / 8, 4) | field(block[104 + group % 4], group / 4, 2) << 4;
    const float scale = scaled(half_at(block + 108), group_scale - 32);
    for (int i = 0; i < 16; ++i) {
      const int third_bit = field(block[group % 2 * 16 + i], group / 2, 1);
      out[group * 16 + i] = scaled(scale, (two_bit_code(block + 32, group, i) | third_bit << 2) - 4);
    }
  }
}

// Q4_K and Q5_K: eight groups of 32, each with a six-bit scale and a six-bit minimum.
template <class CodeAt>
inline void unpack_k_groups(Block block, float* out, const CodeAt& code_at) {
  const Block packed = block + 4;
  for (int group = 0; group < 8; ++group) {
    const auto six_bits = [&](int which) {
      const uint8_t first = packed[which * 4 + group % 4];
      return group < 4 ? first & 63 : field(packed[group + 4], which, 4) | (first >> 6) << 4;
    };
    const float scale = scaled(half_at(block), six_bits(0));
    const float minimum = scaled(half_at(block + 2), six_bits(1));
    for (int i = 0; i < 32; ++i) {
      out[group * 32 + i] = scaled(scale, code_at(group, i)) - minimum;
    }
  }
}

inline void q4_k(Block block, float* out) {
  unpack_k_groups(block, out,
                  [=](int group, int i) { return field(block[16 + group / 2 * 32 + i], group % 2, 4); });
}

inline void q5_k(Block block, float* out) {
  unpack_k_groups(block, out, [=](int group, int i) {
    return field(block[48 + group / 2 * 32 + i], group % 2, 4) | field(block[16 + i], group, 1) << 4;
  });
}

inline void q6_k(Block block, float* out) {
  for (int group = 0; group < 16; ++group) {
    const float scale = scaled(half_at(block + 208), static_cast<int8_t>(block[192 + group]));
    for (int i = 0; i < 16; ++i) {
      const int low = field(block[group / 8 * 64 + group % 4 * 16 + i], group % 8 / 4, 4);
      out[group * 16 + i] = scaled(scale, (low | two_bit_code(block + 128, group, i) << 4) - 32);
    }
  }
}

constexpr std::array<float, 16> iq4_levels{-127, -104, -83, -65, -49, -35, -22, -10,
                                           1,    13,   25,  38,  53,  69,  89,  113};

inline void iq4_nl(Block block, float* out) {
  unpack_nibbles(block + 2, out,
                 [scale = half_at(block)](int code, int) { return scale * iq4_levels[code]; });
}

inline void iq4_xs(Block block, float* out) {
  for (int group = 0; group < 8; ++group) {
    const int group_scale =
        field(block[4 + group / 2], group % 2, 4) | field(block[2 + group / 4], group % 4, 2) << 4;
    const float scale = scaled(half_at(block), group_scale - 32);
    unpack_nibbles(block + 8 + group * 16, out + group * 32,
                   [=](int code, int) { return scale * iq4_levels[code]; });
  }
}

inline void mxfp4(Block block, float* out) {
  static constexpr std::array<float, 16> doubled{0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};
  const float scale = std::ldexp(1.0F, block[0] - 128);
  unpack_nibbles(block + 1, out, [=](int code, int) { return scale * doubled[code]; });
}

template <void (*DecodeBlock)(Block, float*), size_t Values, size_t Size>
void decode_blocks(const std::byte* blocks, float* __restrict values, size_t count) {
  for (size_t index = 0; index < count; ++index) {
    DecodeBlock(reinterpret_cast<Block>(blocks) + index * Size, values + index * Values);
  }
}

// Unquantised models spend a tenth of their time here.
GFXCHECK_VECTORISED void decode_halves(const std::byte* halves, float* __restrict values, size_t count) {
  for (size_t index = 0; index < count; ++index) {
    f16(reinterpret_cast<Block>(halves) + index * 2, values + index);
  }
}

void store_float(std::byte* block, float value) {
  store(block, value);
}

void store_bfloat(std::byte* block, float value) {
  store(block, static_cast<uint16_t>((std::bit_cast<uint32_t>(value) + 0x8000U) >> 16U));
}

template <size_t Offset>
void signed_half(std::byte* block, float scale) {
  store(block + Offset, fp16_ieee_from_fp32_value(scale));
}

// Real quantisers never write a negative scale in these formats.
template <size_t Offset>
void positive_half(std::byte* block, float scale) {
  signed_half<Offset>(block, std::abs(scale));
}

// A second half follows the scale, and takes the codes' mean away.
template <size_t Offset, int HalvesOfScale>
void centred_halves(std::byte* block, float scale) {
  positive_half<Offset>(block, scale);
  signed_half<Offset + 2>(block, std::abs(scale) * (HalvesOfScale * 0.5F));
}

void nearest_power_of_two(std::byte* block, float scale) {
  block[0] = static_cast<std::byte>(std::bit_cast<uint32_t>(std::abs(scale) * 1.4142135F) >> 23U);
}

// IQ1_M spreads its scale over the top four bits of its last four 16-bit words.
void scattered_half(std::byte* block, float scale) {
  const unsigned half = fp16_ieee_from_fp32_value(std::abs(scale));
  for (unsigned part = 0; part < 4; ++part) {
    std::byte& target = block[49 + 2 * part];
    target = (target & std::byte{15}) | static_cast<std::byte>((half >> (4 * part)) << 4U);
  }
}

template <void (*DecodeBlock)(Block, float*), size_t Values, size_t Size>
constexpr Format readable(uint32_t id, std::string_view name, ActivationRounding activations,
                          void (*set_scale)(std::byte*, float), float unit_rms) {
  return {id, name, Values, Size, activations, decode_blocks<DecodeBlock, Values, Size>, set_scale, unit_rms};
}

using enum ActivationRounding;

constexpr std::array formats{
    readable<f32, 1, 4>(0, "F32", half, store_float, 1),
    Format{1, "F16", 1, 2, half, decode_halves, signed_half<0>, 1},
    readable<bf16, 1, 2>(30, "BF16", bfloat, store_bfloat, 1),
    readable<q4_0, 32, 18>(2, "Q4_0", int8_by_32, signed_half<0>, 4.64F),
    readable<q4_1, 32, 20>(3, "Q4_1", int8_by_32, centred_halves<0, -15>, 4.61F),
    readable<q5_0, 32, 22>(6, "Q5_0", int8_by_32, signed_half<0>, 9.25F),
    readable<q5_1, 32, 24>(7, "Q5_1", int8_by_32, centred_halves<0, -31>, 9.23F),
    readable<q8_0, 32, 34>(8, "Q8_0", int8_by_32, positive_half<0>, 73.9F),
    readable<q2_k, 256, 84>(10, "Q2_K", int8_by_256, centred_halves<80, 3>, 13.8F),
    readable<q3_k, 256, 110>(11, "Q3_K", int8_by_256, signed_half<108>, 43.4F),
    readable<q4_k, 256, 144>(12, "Q4_K", int8_by_256, centred_halves<0, 15>, 258),
    readable<q5_k, 256, 176>(13, "Q5_K", int8_by_256, centred_halves<0, 31>, 529),
    readable<q6_k, 256, 210>(14, "Q6_K", int8_by_256, signed_half<208>, 1366),
    readable<iq4_nl, 32, 18>(20, "IQ4_NL", int8_by_32, signed_half<0>, 67.6F),
    readable<iq4_xs, 256, 136>(23, "IQ4_XS", int8_by_256, signed_half<0>, 1246),
    readable<mxfp4, 32, 17>(39, "MXFP4", int8_by_32, nearest_power_of_two, 2.93F),
    Format{16, "IQ2_XXS", 256, 66, int8_by_256, nullptr, positive_half<0>, 53.6F},
    Format{17, "IQ2_XS", 256, 74, int8_by_256, nullptr, positive_half<0>, 55.8F},
    Format{22, "IQ2_S", 256, 82, int8_by_256, nullptr, positive_half<0>, 56.4F},
    Format{18, "IQ3_XXS", 256, 98, int8_by_256, nullptr, positive_half<0>, 143},
    Format{21, "IQ3_S", 256, 110, int8_by_256, nullptr, positive_half<0>, 140},
    Format{19, "IQ1_S", 256, 50, int8_by_256, nullptr, positive_half<0>, 7.24F},
    Format{29, "IQ1_M", 256, 56, int8_by_256, nullptr, scattered_half, 7.2F},
};

}  // namespace

const Format* find_format(uint32_t id) {
  const auto found = std::ranges::find(formats, id, &Format::id);
  return found == formats.end() ? nullptr : &*found;
}

const Format* find_format(std::string_view name) {
  const auto found = std::ranges::find(formats, name, &Format::name);
  return found == formats.end() ? nullptr : &*found;
}

}  // namespace gfxcheck
