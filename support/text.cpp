#include "support/text.hpp"

#include <functional>
#include <map>
#include <numeric>
#include <ranges>
#include <utility>

#include <boost/algorithm/string.hpp>
#include <fmt/core.h>

#include "support/operating_system.hpp"

namespace gfxcheck {
namespace {

// The code of a letter that would turn the rest of the line around, or 0. `text` starts with 0xe2.
unsigned direction_control(std::string_view text) {
  const auto low_bits = [&](size_t at) { return static_cast<unsigned char>(text[at]) ^ 0x80U; };
  const bool is_whole = text.size() >= 3 && (low_bits(1) | low_bits(2)) < 0x40;
  const unsigned code = is_whole ? 0x2000U | (low_bits(1) << 6U) | low_bits(2) : 0;
  return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ? code : 0;
}

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      const size_t best = std::min({row[at] + 1, row[at - 1] + 1, diagonal + (letter == to[at - 1] ? 0 : 1)});
      diagonal = std::exchange(row[at], best);
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  boost::split(pieces, text, [&](char letter) { return separators.find(letter) != std::string_view::npos; });
  std::erase(pieces, "");
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return boost::join(pieces, separator);
}

std::string trim(std::string_view text) {
  return boost::trim_copy(std::string(text), std::locale::classic());
}

std::string lower_case(std::string_view text) {
  return boost::to_lower_copy(std::string(text), std::locale::classic());
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  return boost::replace_all_copy(std::string(text), from, to);
}

std::string printable(std::string_view text) {
  std::string shown;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const auto next = at + 1 < text.size() ? static_cast<unsigned char>(text[at + 1]) : 0U;
    if (byte == '\n') {
      shown += "\\n";
    } else if (byte < 0x20 || byte == 0x7f) {
      shown += fmt::format("\\x{:02x}", byte);
    } else if (byte == 0xc2 && next >= 0x80 && next < 0xa0) {  // The C1 controls, in UTF-8.
      shown += fmt::format("\\u{:04x}", next);
      ++at;
    } else if (const unsigned turn = byte == 0xe2 ? direction_control(text.substr(at)) : 0; turn != 0) {
      shown += fmt::format("\\u{:04x}", turn);
      at += 2;
    } else {
      shown += text[at];
    }
  }
  return shown;
}

std::string shell_quote(std::string_view word) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@";
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) {
    return std::string(word);
  }
  return fmt::format("'{}'", replace_all(word, "'", os.quote_in_quotes));
}

std::string shell_command(std::vector<std::string> words) {
  std::ranges::transform(words, words.begin(), shell_quote);
  return join(words, " ");
}

std::string slug(std::string_view text) {
  constexpr size_t longest = 40;
  std::string plain(text.substr(0, longest));
  const auto is_plain = boost::is_alnum(std::locale::classic()) || boost::is_any_of(".-");
  std::ranges::replace_if(plain, std::not_fn(is_plain), '-');
  return plain;
}

bool is_naturally_before(std::string_view left, std::string_view right) {
  const auto padded = [](std::string_view text) {
    std::string key;
    while (!text.empty()) {
      const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
      key += digits > 0 ? fmt::format("{:0>20}", text.substr(0, digits)) : text.substr(0, 1);
      text.remove_prefix(std::max<size_t>(digits, 1));
    }
    return key;
  };
  return padded(left) < padded(right);
}

Words nearest_words(std::string_view word, Words candidates, size_t count) {
  constexpr size_t most_letters = 60;
  std::multimap<size_t, std::string> by_distance;
  for (std::string& candidate : candidates) {
    const size_t distance = edit_distance(lower_case(word.substr(0, most_letters)),
                                          lower_case(candidate.substr(0, most_letters)));
    by_distance.emplace(distance, std::move(candidate));
  }
  Words nearest;
  std::ranges::copy(by_distance | std::views::values | std::views::take(count), std::back_inserter(nearest));
  return nearest;
}

std::string human_bytes(uint64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size >= 1e9) {
    return fmt::format("{:.1f} GB", size / 1e9);
  }
  return size >= 1e6 ? fmt::format("{:.0f} MB", size / 1e6) : fmt::format("{:.0f} kB", size / 1e3);
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string human_seconds(double seconds) {
  return seconds < 120 ? fmt::format("{:.0f} s", seconds) : fmt::format("{:.0f} min", seconds / 60);
}

}  // namespace gfxcheck
