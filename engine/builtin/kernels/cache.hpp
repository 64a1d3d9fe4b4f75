// One sequence's keys or values in one layer: a row for each position.
#ifndef GFXCHECK_KERNELS_CACHE
#define GFXCHECK_KERNELS_CACHE

#include "octets.hpp"

DEVICE float cached_scale(Packed cache, uint octet) {
  return low_half(load_short(cache.scales + octet / 4U * 2U));
}

// Octets count on through the positions.
DEVICE Octet load_from_cache(Packed cache, uint octet, uint type) {
  if (type == cache_f16) {
    return from_halves(load_run(cache.codes + 16U * octet));
  }
  Address codes = cache.codes + 8U * octet;
  return from_codes(load_word(codes), load_word(codes + 4U), cached_scale(cache, octet), 0.0F);
}

DEVICE void store_in_cache(StoreArguments a, uint type) {
  Octet values = load_octet(row_address(a.source, group_y(), a.columns), grid_thread(), a.columns);
  uint octet = (a.position + group_y()) * (a.columns / 8U) + grid_thread();
  bool in_row = grid_thread() < a.columns / 8U;
  if (type == cache_f16) {
    if (in_row) {
      store_run(a.cache.codes + 16U * octet, to_halves(values, 1.0F));
    }
    return;
  }
  QuantisedOctet quantised = quantise(values);
  if (in_row) {
    store_codes(a.cache.codes, octet, quantised);
    if (octet % 4U == 0U) {
      store_short(a.cache.scales + octet / 2U, pack_half_pair(quantised.scale, 0.0F));
    }
  }
}

#endif
