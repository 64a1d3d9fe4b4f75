#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gfxcheck {

using Words = std::vector<std::string>;

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Empty pieces are left out.
std::vector<std::string> split(std::string_view text, std::string_view separators);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
std::string trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// One line that a terminal shows as text: control characters become escapes such as \n and \x1b.
std::string printable(std::string_view text);

// One word of a command for sh, or on Windows for PowerShell.
std::string shell_quote(std::string_view word);
std::string shell_command(std::vector<std::string> words);

// ASCII letters, digits, dots and dashes alone, for a file's or a test's name. Other characters become
// dashes.
std::string slug(std::string_view text);

// Numbers compare by value, so b999 comes before b1000.
bool is_naturally_before(std::string_view left, std::string_view right);

// The `count` candidates that take the fewest edits to become `word`, the nearest first. Letter case does not
// count.
Words nearest_words(std::string_view word, Words candidates, size_t count);

std::string human_bytes(uint64_t bytes);
std::string human_seconds(double seconds);
// Such as "1 case" or "2 cases".
std::string counted(size_t count, std::string_view noun);

}  // namespace gfxcheck
