// Each probe tries one kind of instruction, through the functions that the other kernels use.
// validation/probes.cpp has the inputs and the answers.

#include "teams.hpp"

SHARED uint passed_on[threads];

DEVICE uint whole(float value) {
  return uint(int(value));
}

// Words go round the workgroup. Threads wait for different times, so a missing barrier shows.
DEVICE uint pass_round(uint word) {
  for (uint turn = 0U; turn < barrier_probe_rounds; ++turn) {
    for (uint wait = 0U; wait < (thread_index() / 4U + turn) % 16U; ++wait) {
      word = word * 1664525U + 1013904223U;
    }
    passed_on[thread_index()] = word;
    barrier();
    word = passed_on[(thread_index() + 67U) % threads];
    barrier();
  }
  return word;
}

DEVICE uvec4 probe_lanes(uvec4 given, uvec4 result, uint which) {
  float small = float(given[0] % 1024U);
  if (which == probe_subgroup_size) {
    result[0] = reported_lane_count();
    result[1] = active_lane_count();
    result[2] = whole(wave_sum(1.0F));
    result[3] = whole(wave_max(float(lane_index()))) + 1U;
  } else if (which == probe_shuffle) {
    result[0] = shuffle(given[0], given[1] % lane_count());
    result[1] = shuffle(given[0], lane_count() - 1U - lane_index());
    result[2] = whole(other_half(small, 1U));
    result[3] = whole(team_max(small, 4U));
  } else if (which == probe_reduction) {
    result[0] = whole(wave_sum(small));
    result[1] = whole(wave_max(small));
    result[2] = whole(team_max(small, lane_count() / 2U));
    result[3] = whole(workgroup_sum(small));
  } else if (which == probe_barrier) {
    result[0] = pass_round(given[0]);
  } else {
#ifdef HAS_MATRIX_PROBE
    result[0] = floatBitsToUint(matrix_of_pairs(given[0], given[1], low_half(given[2])));
#else
    result[0] = no_matrix_unit;
#endif
  }
  return result;
}

DEVICE void probe(ProbeArguments a, uint which) {
  Address source = a.source + 16U * grid_thread();
  uvec4 given = load_run(source);
  uvec4 result;
  UNROLL for (uint i = 0U; i < 4U; ++i) {
    result[i] = 0U;
    if (which == probe_unpack_16) {
      result[i] = whole(signed_byte_of_short(load_short(source + i / 2U * 2U), i % 2U));
    } else if (which == probe_unpack_32) {
      result[i] = whole(signed_bytes(given[0])[i]);
    } else if (which == probe_sign_extension) {
      result[i] = uint(i < 2U ? load_signed_byte(source + i) : load_signed_short(source + (2U * i - 2U)));
    } else if (which == probe_byte_lookup) {
      result[i] = look_up_bytes((given[i] >> 2U) & 0x0f0f0f0fU, given);
    }
  }
  if (which == probe_packed_dot) {
    result[0] = uint(dot_bytes(given[0], given[1], 0));
    result[1] = uint(dot_bytes(given[1], given[1], -int(given[0] % 65536U)));
    result[2] = floatBitsToUint(dot_halves(given[2], given[3], 0.5F));
  } else if (which == probe_half_conversion) {
    result[0] = floatBitsToUint(low_half(given[0]));
    result[1] = floatBitsToUint(high_half(given[0]));
    result[2] = pack_half_pair(uintBitsToFloat(given[1]), uintBitsToFloat(given[2]));
  } else if (which >= probe_subgroup_size && which != probe_byte_lookup) {
    result = probe_lanes(given, result, which);
  }
  store_run(a.destination + 16U * grid_thread(), result);
}
