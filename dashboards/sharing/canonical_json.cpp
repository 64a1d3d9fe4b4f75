#include "dashboards/sharing/canonical_json.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace gfxcheck {
namespace {

// Such as 0.00002, 100.0, 1.5e-7 and 1e21.
std::string canonical_number(double number) {
  const bool is_plain = number == 0 || (std::abs(number) >= 1e-6 && std::abs(number) < 1e21);
  std::array<char, 64> digits{};
  const std::string text(digits.data(),
                         std::to_chars(digits.data(), digits.data() + digits.size(), number,
                                       is_plain ? std::chars_format::fixed : std::chars_format::scientific)
                             .ptr);
  if (is_plain) {
    return contains(text, ".") ? text : text + ".0";
  }
  const size_t exponent = text.find('e') + 1;
  return text.substr(0, exponent) + std::to_string(std::stoi(text.substr(exponent)));
}

// The library writes \u001b, and this text has \u001B.
std::string canonical_string(const std::string& value) {
  std::string text = ParsedJson(value).dump();
  for (size_t escape = text.find('\\'); escape != std::string::npos; escape = text.find('\\', escape + 2)) {
    if (text[escape + 1] == 'u') {
      text[escape + 5] = static_cast<char>(std::toupper(text[escape + 5]));
    }
  }
  return text;
}

}  // namespace

std::string canonical_json(const ParsedJson& document) {
  if (document.is_structured()) {
    Words members;
    for (const auto& [key, member] : document.items()) {
      members.push_back((document.is_object() ? canonical_string(key) + ":" : "") + canonical_json(member));
    }
    return document.is_object() ? "{" + join(members, ",") + "}" : "[" + join(members, ",") + "]";
  }
  if (document.is_number_float()) {
    return canonical_number(document.get<double>());
  }
  return document.is_string() ? canonical_string(document.get<std::string>()) : document.dump();
}

}  // namespace gfxcheck
