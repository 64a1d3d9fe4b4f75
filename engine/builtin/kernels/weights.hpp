// Reads a group of 32 weights in any format. Fetching and unpacking are apart, so that the next
// group can be on its way while this one is used.
#ifndef GFXCHECK_KERNELS_WEIGHTS
#define GFXCHECK_KERNELS_WEIGHTS

#include "octets.hpp"

// ggml's ids.
const uint format_f32 = 0U;
const uint format_f16 = 1U;
const uint format_q4_0 = 2U;
const uint format_q4_1 = 3U;
const uint format_q5_0 = 6U;
const uint format_q5_1 = 7U;
const uint format_q8_0 = 8U;
const uint format_q2_k = 10U;
const uint format_q3_k = 11U;
const uint format_q4_k = 12U;
const uint format_q5_k = 13U;
const uint format_q6_k = 14U;
const uint format_iq4_nl = 20U;
const uint format_iq4_xs = 23U;
const uint format_bf16 = 30U;
const uint format_mxfp4 = 39U;

// Unquantised weights are 32 halves. Otherwise runs 0 and 1 hold codes, and 2 and 3 their upper bits.
struct Fetched {
  uvec4 runs[4];
  uvec4 fields;
};

// Each half of the group is code * scale + offset, with the codes as signed bytes.
struct Codes {
  uint words[8];
  float scales[2];
  float offsets[2];
};

DEVICE bool is_quantised(uint format) {
  return format != format_f32 && format != format_f16 && format != format_bf16;
}

DEVICE uvec4 fetch_as_halves(Address runs, uint octet, uint format) {
  if (format == format_f16) {
    return load_run(runs + 16U * octet);
  }
  uvec4 first = load_run(runs + (format == format_f32 ? 32U : 16U) * octet);
  uvec4 second = format == format_f32 ? load_run(runs + 32U * octet + 16U) : first;
  Octet values;
  UNROLL for (uint i = 0U; i < 8U; ++i) {
    uint whole = i < 4U ? first[i % 4U] : second[i % 4U];
    values.at[i] = uintBitsToFloat(format == format_f32 ? whole : (first[i / 2U] >> (i % 2U * 16U)) << 16U);
  }
  return to_halves(values, 1.0F);
}

DEVICE void fetch_two_runs(INOUT(Fetched) fetched, uint first, Address from) {
  fetched.runs[first] = load_run(from);
  fetched.runs[first + 1U] = load_run(from + 16U);
}

// Formats whose blocks hold eight groups.
DEVICE void fetch_from_superblock(INOUT(Fetched) fetched, Weights weights, uint group, uint format) {
  uint block = group / 8U;
  uint part = group % 8U;
  if (format == format_q2_k) {
    Address start = weights.runs + 80U * block;
    fetch_two_runs(fetched, 0U, start + (16U + part / 4U * 32U));
    fetched.fields[0] = load_word(weights.rest + 4U * block);
    fetched.fields[1] = load_short(start + 2U * part);
  } else if (format == format_q3_k) {
    Address rest = weights.rest + 14U * block;
    fetch_two_runs(fetched, 0U, weights.runs + (96U * block + 32U + part / 4U * 32U));
    fetch_two_runs(fetched, 2U, weights.runs + 96U * block);
    fetched.fields[0] = load_short(rest + 12U);
    fetched.fields[1] = load_short(rest + part % 4U * 2U);
    fetched.fields[2] = load_short(rest + (8U + part % 2U * 2U));
  } else if (format == format_q4_k) {
    fetch_two_runs(fetched, 0U, weights.runs + (144U * block + 16U + part / 2U * 32U));
    fetched.fields = load_run(weights.runs + 144U * block);
  } else if (format == format_q5_k) {
    Address start = weights.runs + 176U * block;
    fetch_two_runs(fetched, 0U, start + (48U + part / 2U * 32U));
    fetch_two_runs(fetched, 2U, start + 16U);
    fetched.fields = load_run(start);
  } else if (format == format_q6_k) {
    Address start = weights.runs + 208U * block;
    fetch_two_runs(fetched, 0U, start + (part / 4U * 64U + part % 2U * 32U));
    fetch_two_runs(fetched, 2U, start + (128U + part / 4U * 32U));
    fetched.fields[0] = load_short(weights.rest + 2U * block);
    fetched.fields[1] = load_short(start + (192U + 2U * part));
  } else {
    fetched.runs[0] = load_run(weights.runs + 16U * group);
    fetched.fields[0] = load_word(weights.rest + 8U * block);
    fetched.fields[1] = load_word(weights.rest + (8U * block + 4U));
  }
}

// Groups count on through the rows and experts.
DEVICE void fetch(INOUT(Fetched) fetched, Weights weights, uint group, uint format) {
  if (!is_quantised(format)) {
    UNROLL for (uint i = 0U; i < 4U; ++i) {
      fetched.runs[i] = fetch_as_halves(weights.runs, 4U * group + i, format);
    }
  } else if (format == format_q8_0) {
    fetch_two_runs(fetched, 0U, weights.runs + 32U * group);
    fetched.fields[0] = load_short(weights.rest + 2U * group);
  } else if ((format >= format_q2_k && format <= format_q6_k) || format == format_iq4_xs) {
    fetch_from_superblock(fetched, weights, group, format);
  } else {
    fetched.runs[0] = load_run(weights.runs + 16U * group);
    if (format == format_q4_1) {
      fetched.fields[0] = load_word(weights.rest + 4U * group);
    } else if (format == format_q5_0) {
      Address rest = weights.rest + 6U * group;
      fetched.fields[0] = load_short(rest);
      fetched.fields[1] = load_short(rest + 2U) | load_short(rest + 4U) << 16U;
    } else if (format == format_q5_1) {
      fetched.fields[0] = load_word(weights.rest + 8U * group);
      fetched.fields[1] = load_word(weights.rest + (8U * group + 4U));
    } else if (format == format_mxfp4) {
      fetched.fields[0] = load_byte(weights.rest + group);
    } else {
      fetched.fields[0] = load_short(weights.rest + 2U * group);
    }
  }
}

DEVICE uint bit_field(uint word, uint index, uint width) {
  return (word >> (index * width)) & ((1U << width) - 1U);
}

// The same, in each of a word's bytes.
DEVICE uint byte_fields(uint word, uint index, uint width) {
  return (word >> (index * width)) & (((1U << width) - 1U) * 0x01010101U);
}

DEVICE uvec4 levels_of(uint format) {
  uvec4 levels;
  levels[0] = format == format_mxfp4 ? 0x03020100U : 0xbfad9881U;
  levels[1] = format == format_mxfp4 ? 0x0c080604U : 0xf6eaddcfU;
  levels[2] = format == format_mxfp4 ? 0xfdfeff00U : 0x26190d01U;
  levels[3] = format == format_mxfp4 ? 0xf4f8fafcU : 0x71594535U;
  return levels;
}

// Codes 4 * word to 4 * word + 3. `part` is the group's place in its superblock.
DEVICE uint code_word(Fetched fetched, uint word, uint part, uint format) {
  uint low = fetched.runs[word / 4U][word % 4U];
  uint high = fetched.runs[2U + word / 4U][word % 4U];
  uint nibbles = byte_fields(fetched.runs[0][word % 4U], word / 4U, 4U);
  switch (format) {
    case format_q8_0:
      return low;
    case format_q2_k:
      return byte_fields(low, part % 4U, 2U);
    case format_q3_k:
      return byte_fields(low, part % 4U, 2U) | byte_fields(high, part, 1U) << 2U;
    case format_q4_k:
      return byte_fields(low, part % 2U, 4U);
    case format_q5_k:
      return byte_fields(low, part % 2U, 4U) | byte_fields(high, part, 1U) << 4U;
    case format_q6_k:
      return byte_fields(low, part % 4U / 2U, 4U) | byte_fields(high, part % 4U, 2U) << 4U;
    case format_q5_0:
    case format_q5_1:
      // The multiplication spreads four bits over four bytes.
      return nibbles | ((bit_field(fetched.fields[1], word, 4U) * 0x00204081U) & 0x01010101U) << 4U;
    case format_iq4_nl:
    case format_iq4_xs:
    case format_mxfp4:
      return look_up_bytes(nibbles, levels_of(format));
    default:
      return nibbles;
  }
}

// In Q4_K and Q5_K. `which` is 0 for a group's scale, and 1 for its minimum.
DEVICE float six_bits(uvec4 header, uint part, uint which) {
  uint first = bit_field(header[1U + which], part % 4U, 8U);
  uint late = bit_field(header[3], part % 4U * 2U + which, 4U) | (first >> 6U) << 4U;
  return float(part < 4U ? first & 63U : late);
}

DEVICE float scale_of(uvec4 fields, uint part, uint side, uint format) {
  float base = low_half(fields[0]);
  switch (format) {
    case format_mxfp4:
      return 0.5F * uintBitsToFloat(fields[0] << 23U);
    case format_q2_k:
      return base * float(bit_field(fields[1], 2U * side, 4U));
    case format_q3_k:
      return base * (float(bit_field(fields[1], 2U * side + part / 4U, 4U) |
                           bit_field(fields[2], 4U * side + part / 2U, 2U) << 4U) -
                     32.0F);
    case format_q4_k:
    case format_q5_k:
      return base * six_bits(fields, part, 0U);
    case format_q6_k:
      return base * signed_byte_of_short(fields[1], side);
    case format_iq4_xs:
      return base *
             (float(bit_field(fields[1], part, 4U) | bit_field(fields[0], 8U + part, 2U) << 4U) - 32.0F);
    default:
      return base;
  }
}

DEVICE bool has_offsets(uint format) {
  return format != format_q8_0 && format != format_iq4_nl && format != format_iq4_xs &&
         format != format_mxfp4;
}

DEVICE float offset_of(uvec4 fields, uint part, uint side, float scale, uint format) {
  switch (format) {
    case format_q4_0:
      return -8.0F * scale;
    case format_q5_0:
      return -16.0F * scale;
    case format_q3_k:
      return -4.0F * scale;
    case format_q6_k:
      return -32.0F * scale;
    case format_q4_1:
    case format_q5_1:
      return high_half(fields[0]);
    case format_q2_k:
      return -high_half(fields[0]) * float(bit_field(fields[1], 2U * side + 1U, 4U));
    case format_q4_k:
    case format_q5_k:
      return -high_half(fields[0]) * six_bits(fields, part, 1U);
    default:
      return 0.0F;
  }
}

DEVICE Codes unpack(Fetched fetched, uint group, uint format) {
  Codes codes;
  UNROLL for (uint word = 0U; word < 8U; ++word) {
    codes.words[word] = code_word(fetched, word, group % 8U, format);
  }
  UNROLL for (uint side = 0U; side < 2U; ++side) {
    codes.scales[side] = scale_of(fetched.fields, group % 8U, side, format);
    codes.offsets[side] = offset_of(fetched.fields, group % 8U, side, codes.scales[side], format);
  }
  return codes;
}

// What a format does not fetch is never used, but it is passed around.
DEVICE Fetched nothing_fetched() {
  Fetched fetched;
  UNROLL for (uint i = 0U; i < 4U; ++i) {
    fetched.fields[i] = 0U;
    UNROLL for (uint run = 0U; run < 4U; ++run) {
      fetched.runs[run][i] = 0U;
    }
  }
  return fetched;
}

// Without experts it reads a weight, and ignores it. Some drivers load from an address that all lanes
// share even in a branch that none takes.
DEVICE uint choice_word(MatmulArguments a, uint index, uint without_experts) {
  uint word = load_word(a.choices != 0U ? a.choices + 4U * index : a.weights.runs);
  return a.choices != 0U ? word : without_experts;
}

DEVICE void store_product(MatmulArguments a, uint expert, uint choice, uint row, float product) {
  Address place = a.destination + 4U * (choice * a.rows + row);
  if (a.biases != 0U) {
    product += load_float(a.biases + 4U * (expert * a.rows + row));
  }
  if (a.accumulates != 0U) {
    product += load_float(place);
  }
  store_float(place, product);
}

#endif
