// Flash attention. A workgroup takes eight query rows that share a KV head (the grid's y), and one
// split of their keys (its z). A row is a token's head. Keys pass in rounds of one to a thread.

#include "cache.hpp"

const float no_score = -1e30F;

// Against a Q8_0 cache these are 8-bit codes, and otherwise floats.
const uint query_stride = largest_head / 4U;
SHARED uvec4 shared_queries[attention_rows * query_stride];
SHARED float query_scales[attention_rows * largest_head / group_size];
SHARED float wave_highest[most_waves * attention_rows];
SHARED vec4 key_weights[threads * 2U];
// For each thread, an octet and a sum of weights.
SHARED float thread_sums[threads * 9U];

DEVICE uint heads_per_kv_head(AttendArguments a) {
  return a.heads / a.kv_heads;
}

// Counted through this KV head's rows. Rows past the end repeat the last.
DEVICE uint query_row(AttendArguments a, uint row) {
  return min(group_x() * attention_rows + row, a.tokens * heads_per_kv_head(a) - 1U);
}

DEVICE uint position_of(AttendArguments a, uint row) {
  return a.position + query_row(a, row) / heads_per_kv_head(a);
}

// Counted through all the tokens' heads.
DEVICE uint head_of(AttendArguments a, uint row) {
  uint sharing = heads_per_kv_head(a);
  return query_row(a, row) / sharing * a.heads + group_y() * sharing + query_row(a, row) % sharing;
}

DEVICE uint first_cached_octet(AttendArguments a, uint position) {
  return (position * a.kv_heads + group_y()) * (a.head_size / 8U);
}

DEVICE void share_queries(AttendArguments a, uint type) {
  uint octets = a.head_size / 8U;
  for (uint first = 0U; first < attention_rows * octets; first += threads) {
    uint row = (first + thread_index()) / octets;
    uint octet = (first + thread_index()) % octets;
    Octet values = load_octet(row_address(a.queries, head_of(a, row), a.head_size), octet, a.head_size);
    if (type == cache_q8_0) {
      QuantisedOctet quantised = quantise(values);
      if (row < attention_rows) {
        // A run to each octet, since two threads may not write parts of one vector.
        shared_queries[row * query_stride + octet][0] = quantised.words[0];
        shared_queries[row * query_stride + octet][1] = quantised.words[1];
        if (octet % 4U == 0U) {
          query_scales[octet / 4U * attention_rows + row] = quantised.scale;
        }
      }
    } else if (row < attention_rows) {
      UNROLL for (uint i = 0U; i < 8U; ++i) {
        shared_queries[row * query_stride + 2U * octet + i / 4U][i % 4U] = floatBitsToUint(values.at[i]);
      }
    }
  }
  barrier();
}

DEVICE Octet scores_for_key(AttendArguments a, uint position, uint type) {
  uint first = first_cached_octet(a, position);
  Octet scores;
  UNROLL for (uint row = 0U; row < attention_rows; ++row) {
    scores.at[row] = 0.0F;
  }
  for (uint octet = 0U; octet < a.head_size / 8U; ++octet) {
    if (type == cache_q8_0) {
      uint low = load_word(a.keys.codes + 8U * (first + octet));
      uint high = load_word(a.keys.codes + (8U * (first + octet) + 4U));
      float scale = cached_scale(a.keys, first + octet);
      UNROLL for (uint row = 0U; row < attention_rows; ++row) {
        uint run = row * query_stride + octet;
        int product = dot_bytes(low, shared_queries[run][0], dot_bytes(high, shared_queries[run][1], 0));
        scores.at[row] += float(product) * scale * query_scales[octet / 4U * attention_rows + row];
      }
    } else {
      Octet key = load_from_cache(a.keys, first + octet, type);
      UNROLL for (uint run = 0U; run < 2U * attention_rows; ++run) {
        uvec4 query = shared_queries[run / 2U * query_stride + 2U * octet + run % 2U];
        UNROLL for (uint i = 0U; i < 4U; ++i) {
          scores.at[run / 2U] += uintBitsToFloat(query[i]) * key.at[run % 2U * 4U + i];
        }
      }
    }
  }
  return scores;
}

// A thread sums one octet of the values, over every few keys, for all the rows.
struct Attended {
  Octet sums[attention_rows];
  Octet weights;
  Octet highest;
};

// Shares each key's weights, and rescales what has been summed to the new highest scores.
DEVICE void weigh_keys(INOUT(Attended) attended, AttendArguments a, uint key, uint end, uint type) {
  Octet scores = scores_for_key(a, min(key, end - 1U), type);
  UNROLL for (uint row = 0U; row < attention_rows; ++row) {
    uint position = position_of(a, row);
    bool seen = key < end && key <= position && (a.window == 0U || key + a.window > position);
    scores.at[row] = seen ? scores.at[row] * a.scale : no_score;
    float most = wave_max(scores.at[row]);
    if (lane_index() == 0U) {
      wave_highest[wave_index() * attention_rows + row] = most;
    }
  }
  barrier();
  Octet highest = attended.highest;
  for (uint wave = 0U; wave < wave_count(); ++wave) {
    UNROLL for (uint row = 0U; row < attention_rows; ++row) {
      highest.at[row] = max(highest.at[row], wave_highest[wave * attention_rows + row]);
    }
  }
  UNROLL for (uint row = 0U; row < attention_rows; ++row) {
    float weight = scores.at[row] == no_score ? 0.0F : exp(scores.at[row] - highest.at[row]);
    key_weights[thread_index() * 2U + row / 4U][row % 4U] = weight;
    float fading = exp(max(attended.highest.at[row] - highest.at[row], -80.0F));
    attended.weights.at[row] *= fading;
    UNROLL for (uint i = 0U; i < 8U; ++i) {
      attended.sums[row].at[i] *= fading;
    }
  }
  attended.highest = highest;
  barrier();
}

DEVICE void add_values(INOUT(Attended) attended, AttendArguments a, uint first_key, uint count, uint type) {
  uint octets = a.head_size / 8U;
  uint teams = threads / octets;
  uint team = thread_index() / octets;
  for (uint key = team < teams ? team : count; key < count; key += teams) {
    Octet values =
        load_from_cache(a.values, first_cached_octet(a, first_key + key) + thread_index() % octets, type);
    UNROLL for (uint side = 0U; side < 2U; ++side) {
      vec4 weights = key_weights[key * 2U + side];
      UNROLL for (uint row = 0U; row < 4U; ++row) {
        attended.weights.at[side * 4U + row] += weights[row];
        UNROLL for (uint i = 0U; i < 8U; ++i) {
          attended.sums[side * 4U + row].at[i] += weights[row] * values.at[i];
        }
      }
    }
  }
}

DEVICE void store_partials(Attended attended, AttendArguments a) {
  uint octets = a.head_size / 8U;
  uint rows = query_row(a, attention_rows - 1U) - query_row(a, 0U) + 1U;
  for (uint row = 0U; row < rows; ++row) {
    UNROLL for (uint i = 0U; i < 9U; ++i) {
      thread_sums[thread_index() * 9U + i] = i < 8U ? attended.sums[0].at[i % 8U] : attended.weights.at[0];
    }
    barrier();
    Address partial = row_address(a.partials, head_of(a, row) * a.splits + group_z(), a.head_size + 2U);
    for (uint column = thread_index(); column <= a.head_size; column += threads) {
      uint place = column < a.head_size ? column / 8U * 9U + column % 8U : 8U;
      float sum = 0.0F;
      for (uint team = 0U; team < threads / octets; ++team) {
        sum += thread_sums[team * octets * 9U + place];
      }
      store_float(partial + 4U * column, sum);
    }
    if (thread_index() == 0U) {
      store_float(partial + 4U * (a.head_size + 1U), attended.highest.at[0]);
    }
    barrier();
    // The rows move down in turn, since an index would take them out of registers.
    UNROLL for (uint later = 1U; later < attention_rows; ++later) {
      attended.sums[later - 1U] = attended.sums[later];
      attended.weights.at[later - 1U] = attended.weights.at[later];
      attended.highest.at[later - 1U] = attended.highest.at[later];
    }
  }
}

DEVICE void attend(AttendArguments a, uint type) {
  share_queries(a, type);
  uint earliest = position_of(a, 0U) + 1U;
  uint begin = a.window != 0U && earliest > a.window ? earliest - a.window : 0U;
  uint end = position_of(a, attention_rows - 1U) + 1U;
  Attended attended;
  UNROLL for (uint row = 0U; row < attention_rows; ++row) {
    attended.weights.at[row] = 0.0F;
    attended.highest.at[row] = no_score;
    UNROLL for (uint i = 0U; i < 8U; ++i) {
      attended.sums[row].at[i] = 0.0F;
    }
  }
  for (uint first = begin + group_z() * threads; first < end; first += a.splits * threads) {
    weigh_keys(attended, a, first + thread_index(), end, type);
    add_values(attended, a, first, min(end - first, threads), type);
  }
  store_partials(attended, a);
}

// Joins each head's splits, and its sink. The grid's y is the token.
DEVICE void merge_attention(MergeArguments a, uint variant) {
  uint octets = a.head_size / 8U;
  uint head = min(grid_thread() / octets, a.heads - 1U);
  float highest = a.sinks != 0U ? load_float(a.sinks + 4U * head) : no_score;
  float total = a.sinks != 0U ? 1.0F : 0.0F;
  Octet sums;
  UNROLL for (uint i = 0U; i < 8U; ++i) {
    sums.at[i] = 0.0F;
  }
  for (uint split = 0U; split < a.splits; ++split) {
    Address partial =
        row_address(a.partials, (group_y() * a.heads + head) * a.splits + split, a.head_size + 2U);
    Octet values = load_octet(partial, grid_thread() % octets, a.head_size);
    float score = load_float(partial + 4U * (a.head_size + 1U));
    float fading = exp(max(min(highest - score, 0.0F), -80.0F));
    float weight = exp(max(min(score - highest, 0.0F), -80.0F));
    highest = max(highest, score);
    total = total * fading + weight * load_float(partial + 4U * a.head_size);
    UNROLL for (uint i = 0U; i < 8U; ++i) {
      sums.at[i] = sums.at[i] * fading + weight * values.at[i];
    }
  }
  UNROLL for (uint i = 0U; i < 8U; ++i) {
    sums.at[i] /= total;
  }
  store_octet(a.destination, a.first_row + group_y(), grid_thread(), a.heads * a.head_size, sums);
}
