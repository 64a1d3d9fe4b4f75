#pragma once

#include <compare>
#include <optional>
#include <string>

namespace gfxcheck {

// The first two numbers of a version. 7.2 comes before 7.14.
struct Version {
  int first = 0;
  int second = 0;

  // The first "N.N" in `text`.
  static std::optional<Version> find_in(std::string_view text);
  std::string text() const;
  auto operator<=>(const Version&) const = default;
};

}  // namespace gfxcheck
