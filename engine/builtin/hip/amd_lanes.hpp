// Lane operations made of AMD instructions.
#pragma once

DEVICE uint shuffle(uint word, uint lane) {
  return backward_permute(4 * lane, word);
}

// In each run of 2 * half_size lanes whose halves each agree on a value, the other half's.
// DPP reaches across a row of 16 lanes, with no trip to shared memory's crossbar.
DEVICE float other_half(float value, uint half_size) {
  constexpr int swap_neighbours = 0xb1;
  constexpr int swap_pairs = 0x4e;
  constexpr int mirror_half_row = 0x141;
  constexpr int mirror_row = 0x140;
  const auto word = same_bits<uint>(value);
  switch (half_size) {
    case 1:
      return same_bits<float>(move_dpp<swap_neighbours>(word));
    case 2:
      return same_bits<float>(move_dpp<swap_pairs>(word));
    case 4:
      return same_bits<float>(move_dpp<mirror_half_row>(word));
    case 8:
      return same_bits<float>(move_dpp<mirror_row>(word));
    default:
      return same_bits<float>(shuffle(word, (thread_index() % lane_count()) ^ half_size));
  }
}

// Each byte of `indices` picks one of the table's 16. A permute picks among 8.
DEVICE uint look_up_bytes(uint indices, uvec4 table) {
  const uint lower = permute_bytes(table[1], table[0], indices & 0x07070707U);
  const uint upper = permute_bytes(table[3], table[2], indices & 0x07070707U);
  return permute_bytes(upper, lower, 0x03020100U | (indices & 0x08080808U) >> 1U);
}
