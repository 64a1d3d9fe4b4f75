// Sums and maxima over part of a wave, and over a workgroup.
#ifndef GFXCHECK_KERNELS_TEAMS
#define GFXCHECK_KERNELS_TEAMS

DEVICE uint wave_count() {
  return threads / lane_count();
}

DEVICE uint grid_thread() {
  return group_x() * threads + thread_index();
}

// Over each aligned run of `team` lanes.
DEVICE float team_max(float value, uint team) {
  UNROLL for (uint level = 0U; level < 6U; ++level) {
    if ((1U << level) < min(team, lane_count())) {
      value = max(value, other_half(value, 1U << level));
    }
  }
  return value;
}

SHARED float wave_results[most_waves];

// A kernel may call one of these two, once.
DEVICE float workgroup_sum(float value) {
  float own = wave_sum(value);
  if (lane_index() == 0U) {
    wave_results[wave_index()] = own;
  }
  barrier();
  float sum = 0.0F;
  for (uint wave = 0U; wave < wave_count(); ++wave) {
    sum += wave_results[wave];
  }
  return sum;
}

DEVICE float workgroup_max(float value) {
  float most = wave_max(value);
  if (lane_index() == 0U) {
    wave_results[wave_index()] = most;
  }
  barrier();
  for (uint wave = 0U; wave < wave_count(); ++wave) {
    most = max(most, wave_results[wave]);
  }
  return most;
}

#endif
