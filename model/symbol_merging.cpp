#include "model/symbol_merging.hpp"

#include <algorithm>
#include <bit>
#include <queue>
#include <tuple>

namespace gfxcheck {

std::vector<std::string_view> merge_symbols(std::string_view text, const MergeRank& rank_of) {
  // A symbol is known by the offset at which it starts. Its length is 0 once it has been absorbed.
  std::vector<size_t> length(text.size());
  std::vector<size_t> previous(text.size() + 1);
  for (size_t at = 0; at < text.size(); at += length[at]) {
    length[at] = std::min<size_t>(std::clamp(std::countl_one(static_cast<unsigned char>(text[at])), 1, 4),
                                  text.size() - at);
    previous[at + length[at]] = at;
  }

  using Candidate = std::tuple<double, size_t, size_t>;  // Rank, start, merged length.
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
  const auto merged_length = [&](size_t left) {
    const size_t right = left + length[left];
    return length[left] != 0 && right < text.size() ? length[left] + length[right] : 0;
  };
  const auto consider = [&](size_t left) {
    if (const size_t merged = merged_length(left)) {
      const std::string_view pair = text.substr(left, merged);
      if (const auto rank = rank_of(pair.substr(0, length[left]), pair.substr(length[left]))) {
        candidates.emplace(*rank, left, merged);
      }
    }
  };
  for (size_t at = 0; at < text.size(); at += length[at]) {
    consider(at);
  }
  while (!candidates.empty()) {
    const auto [rank, left, merged] = candidates.top();
    candidates.pop();
    if (merged_length(left) != merged) {
      continue;
    }
    length[left + length[left]] = 0;
    length[left] = merged;
    previous[left + merged] = left;
    if (left != 0) {
      consider(previous[left]);
    }
    consider(left);
  }

  std::vector<std::string_view> symbols;
  for (size_t at = 0; at < text.size(); at += length[at]) {
    symbols.push_back(text.substr(at, length[at]));
  }
  return symbols;
}

}  // namespace gfxcheck
