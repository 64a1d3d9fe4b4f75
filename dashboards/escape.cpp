#include "dashboards/escape.hpp"

#include "support/text.hpp"
#include "support/text_input.hpp"

namespace gfxcheck {

std::string markup_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(valid_utf8(text))) {
    if (contains("&<>\"'", {&letter, 1})) {
      escaped += "&#" + std::to_string(letter) + ";";
    } else {
      escaped += letter;
    }
    // XML allows neither of these two anywhere. They become U+FFFD.
    if (escaped.ends_with("\uFFFE") || escaped.ends_with("\uFFFF")) {
      escaped.back() = '\xbd';
    }
  }
  return escaped;
}

std::string markdown_text(std::string_view text) {
  std::string escaped;
  // A bare address would become a link, and @name a call to that person. An unseen joiner breaks both.
  const std::string unlinked =
      replace_all(replace_all(replace_all(text, "://", ":\u2060//"), "www.", "www\u2060."), "@", "@\u2060");
  for (const char letter : printable(valid_utf8(unlinked))) {
    escaped += contains("\\`*_[]<>|&~#!$", {&letter, 1}) ? std::string{'\\', letter} : std::string{letter};
  }
  return escaped;
}

}  // namespace gfxcheck
