#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace gfxcheck {

// How soon two neighbouring symbols merge: lowest first, and nothing for never.
// `right` starts where `left` ends.
using MergeRank = std::function<std::optional<double>(std::string_view left, std::string_view right)>;

// Splits UTF-8 text into characters, then merges neighbours by rank, the leftmost among equals.
std::vector<std::string_view> merge_symbols(std::string_view text, const MergeRank& rank_of);

}  // namespace gfxcheck
