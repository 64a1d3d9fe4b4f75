// A thread works on eight values of a row, so four lanes, the smallest wave, hold a group of 32.
#ifndef GFXCHECK_KERNELS_OCTETS
#define GFXCHECK_KERNELS_OCTETS

#include "teams.hpp"

struct Octet {
  float at[8];
};

struct QuantisedOctet {
  uint words[2];
  float scale;
};

DEVICE Address row_address(Address values, uint row, uint columns) {
  return values + 4U * row * columns;
}

// Values past the row's end are zero.
DEVICE Octet load_octet(Address row, uint octet, uint columns) {
  Octet values;
  UNROLL for (uint i = 0U; i < 8U; ++i) {
    uint column = octet * 8U + i;
    float value = load_float(row + 4U * min(column, columns - 1U));
    values.at[i] = column < columns ? value : 0.0F;
  }
  return values;
}

DEVICE float largest_magnitude(Octet values) {
  float most = 0.0F;
  UNROLL for (uint i = 0U; i < 8U; ++i) {
    most = max(most, abs(values.at[i]));
  }
  return most;
}

DEVICE QuantisedOctet quantise(Octet values) {
  float most = max(team_max(largest_magnitude(values), 4U), 1e-30F);
  float per_step = 127.0F / most;
  QuantisedOctet result;
  result.scale = most / 127.0F;
  UNROLL for (uint word = 0U; word < 2U; ++word) {
    result.words[word] = 0U;
    UNROLL for (uint i = 0U; i < 4U; ++i) {
      result.words[word] |= (uint(int(roundEven(values.at[word * 4U + i] * per_step))) & 255U) << (8U * i);
    }
  }
  return result;
}

DEVICE uvec4 to_halves(Octet values, float factor) {
  uvec4 halves;
  UNROLL for (uint i = 0U; i < 4U; ++i) {
    halves[i] = pack_half_pair(values.at[2U * i] * factor, values.at[2U * i + 1U] * factor);
  }
  return halves;
}

DEVICE Octet from_halves(uvec4 halves) {
  Octet values;
  UNROLL for (uint i = 0U; i < 4U; ++i) {
    values.at[2U * i] = low_half(halves[i]);
    values.at[2U * i + 1U] = high_half(halves[i]);
  }
  return values;
}

DEVICE Octet from_codes(uint low, uint high, float scale, float offset) {
  vec4 first = signed_bytes(low);
  vec4 second = signed_bytes(high);
  Octet values;
  UNROLL for (uint i = 0U; i < 4U; ++i) {
    values.at[i] = first[i] * scale + offset;
    values.at[i + 4U] = second[i] * scale + offset;
  }
  return values;
}

DEVICE void store_codes(Address codes, uint index, QuantisedOctet octet) {
  store_word(codes + 8U * index, octet.words[0]);
  store_word(codes + 8U * index + 4U, octet.words[1]);
}

DEVICE void store_as_bytes(Packed destination, uint row, uint octet, uint columns, Octet values) {
  QuantisedOctet quantised = quantise(values);
  if (octet < columns / 8U) {
    uint index = row * (columns / 8U) + octet;
    store_codes(destination.codes, index, quantised);
    if (octet % 4U == 0U) {
      store_float(destination.scales + index, quantised.scale);
    }
  }
}

DEVICE void store_octet(Destination destination, uint row, uint octet, uint columns, Octet values) {
  Address start = row_address(destination.values, row, columns);
  UNROLL for (uint i = 0U; i < 8U; ++i) {
    if (octet * 8U + i < columns) {
      store_float(start + 4U * (octet * 8U + i), values.at[i]);
    }
  }
  if (destination.bytes.codes != 0U) {
    store_as_bytes(destination.bytes, row, octet, columns, values);
  }
}

#endif
