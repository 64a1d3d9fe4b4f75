#include "model/formats.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "model/block_decoding.hpp"
#include "model/lattice_formats.hpp"
#include "support/parallel.hpp"

namespace gfxcheck {
namespace {

using namespace decoding;

// 16 bytes hold 32 codes: the low halves first, then the high halves.
template <class ToValue>
inline void unpack_nibbles(Block codes, float* out, const ToValue& to_value) {
  for (int i = 0; i < 16; ++i) {
    out[i] = to_value(codes[i] & 15, i);
    out[i + 16] = to_value(codes[i] >> 4, i + 16);
  }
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

// Twice the values of the four-bit float E2M1.
constexpr std::array<float, 16> doubled_e2m1{0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

inline void mxfp4(Block block, float* out) {
  const float scale = std::ldexp(1.0F, block[0] - 128);
  unpack_nibbles(block + 1, out, [=](int code, int) { return scale * doubled_e2m1[code]; });
}

constexpr int e4m3_nan = 0x7f;

// Of the eight-bit float E4M3, without its sign.
inline float e4m3_magnitude(int code) {
  const int exponent = code >> 3 & 15;
  return std::ldexp(static_cast<float>((code & 7) + (exponent != 0 ? 8 : 0)), std::max(exponent, 1) - 10);
}

inline void f8_e4m3(Block block, float* out) {
  const float size =
      (*block & e4m3_nan) == e4m3_nan ? std::numeric_limits<float>::quiet_NaN() : e4m3_magnitude(*block);
  *out = *block > e4m3_nan ? -size : size;
}

inline void nvfp4(Block block, float* out) {
  for (int group = 0; group < 4; ++group) {
    const float scale = block[group] == e4m3_nan ? 0 : e4m3_magnitude(block[group]) / 2;
    for (int i = 0; i < 16; ++i) {
      out[group * 16 + i] = scale * doubled_e2m1[field(block[4 + group * 8 + i % 8], i / 8, 4)];
    }
  }
}

inline void q1_0(Block block, float* out) {
  for (int i = 0; i < 128; ++i) {
    out[i] = scaled(half_at(block), 2 * field(block[2 + i / 8], i % 8, 1) - 1);
  }
}

inline void q2_0(Block block, float* out) {
  for (int i = 0; i < 64; ++i) {
    out[i] = scaled(half_at(block), field(block[2 + i / 4], i % 4, 2) - 1);
  }
}

// A byte is a fraction whose digits in base 3 are the codes. Runs of 32, 16 and 4 bytes give one digit at a
// time.
inline void tq1_0(Block block, float* out) {
  const float scale = half_at(block + 52);
  for (const auto& [first, count, digits] :
       {std::array{0, 32, 5}, std::array{32, 16, 5}, std::array{48, 4, 4}}) {
    for (int digit = 0, power = 1; digit < digits; ++digit, power *= 3) {
      for (int i = 0; i < count; ++i) {
        *out++ = scaled(scale, block[first + i] * power % 256 * 3 / 256 - 1);
      }
    }
  }
}

inline void tq2_0(Block block, float* out) {
  for (int i = 0; i < 256; ++i) {
    out[i] = scaled(half_at(block + 64), two_bit_code(block, i / 16, i % 16) - 1);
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

int e4m3_code_near(float size) {
  static const auto midpoints = [] {
    std::array<float, e4m3_nan - 1> all{};
    for (int code = 0; float& midpoint : all) {
      midpoint = (e4m3_magnitude(code) + e4m3_magnitude(code + 1)) / 2;
      ++code;
    }
    return all;
  }();
  return static_cast<int>(std::ranges::lower_bound(midpoints, size) - midpoints.begin());
}

void store_e4m3(std::byte* block, float value) {
  *block = static_cast<std::byte>(e4m3_code_near(std::abs(value)) | (value < 0 ? 0x80 : 0));
}

// The four scales differ a little, so that one read for the wrong group shows.
void four_e4m3_scales(std::byte* block, float scale) {
  const int code = e4m3_code_near(std::abs(scale));
  for (int group = 0; group < 4; ++group) {
    block[group] = static_cast<std::byte>(scale == 0 ? 0 : code + static_cast<int>(block[group]) % 3);
  }
}

// A quantiser writes only the lowest byte that has those digits.
void half_and_ternary_digits(std::byte* block, float scale) {
  for (int i = 0; i < 52; ++i) {
    const int numbers = i < 48 ? 243 : 81;
    const int number = static_cast<int>(block[i]) * numbers / 256;
    block[i] = static_cast<std::byte>((number * 256 + numbers - 1) / numbers);
  }
  positive_half<52>(block, scale);
}

// A quantiser never writes the code 3, so it becomes 1.
void half_and_ternary_pairs(std::byte* block, float scale) {
  for (int i = 0; i < 64; ++i) {
    block[i] &= ~((block[i] & std::byte{0x55}) << 1);
  }
  positive_half<64>(block, scale);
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

constexpr Format optional_for_experts(Format format) {
  format.is_optional_for_experts = true;
  return format;
}

constexpr Format optional_on_gpus(Format format) {
  format.is_optional = true;
  return optional_for_experts(format);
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
    optional_for_experts(readable<iq2_xxs, 256, 66>(16, "IQ2_XXS", int8_by_256, positive_half<0>, 53.6F)),
    optional_for_experts(readable<iq2_xs, 256, 74>(17, "IQ2_XS", int8_by_256, positive_half<0>, 55.8F)),
    optional_for_experts(readable<iq2_s, 256, 82>(22, "IQ2_S", int8_by_256, positive_half<0>, 56.4F)),
    optional_for_experts(readable<iq3_xxs, 256, 98>(18, "IQ3_XXS", int8_by_256, positive_half<0>, 143)),
    optional_for_experts(readable<iq3_s, 256, 110>(21, "IQ3_S", int8_by_256, positive_half<0>, 140)),
    optional_for_experts(readable<iq1_s, 256, 50>(19, "IQ1_S", int8_by_256, positive_half<0>, 7.24F)),
    optional_for_experts(readable<iq1_m, 256, 56>(29, "IQ1_M", int8_by_256, scattered_half, 7.2F)),
    optional_on_gpus(readable<tq1_0, 256, 54>(34, "TQ1_0", int8_by_256, half_and_ternary_digits, 0.82F)),
    optional_on_gpus(readable<tq2_0, 256, 66>(35, "TQ2_0", int8_by_256, half_and_ternary_pairs, 0.71F)),
    optional_on_gpus(readable<nvfp4, 64, 36>(40, "NVFP4", int8_by_32, four_e4m3_scales, 3.3F)),
    optional_on_gpus(readable<q1_0, 128, 18>(41, "Q1_0", int8_by_32, signed_half<0>, 1)),
    optional_on_gpus(readable<q2_0, 64, 18>(42, "Q2_0", int8_by_32, signed_half<0>, 1.22F)),
    optional_on_gpus(readable<f8_e4m3, 1, 1>(43, "F8_E4M3", int8_by_32, store_e4m3, 1)),
};

}  // namespace

std::span<const Format> all_formats() {
  return formats;
}

const Format* find_format(uint32_t id) {
  const auto found = std::ranges::find(formats, id, &Format::id);
  return found == formats.end() ? nullptr : &*found;
}

const Format* find_format(std::string_view name) {
  const auto found = std::ranges::find(formats, name, &Format::name);
  return found == formats.end() ? nullptr : &*found;
}

}  // namespace gfxcheck
