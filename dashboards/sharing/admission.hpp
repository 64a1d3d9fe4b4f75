#pragma once

#include <string>

// What a report must be, to be shared or collected.
namespace gfxcheck {

// The values of a report's "origin".
inline constexpr std::string_view community_origin = "community";
inline constexpr std::string_view runner_origin = "runner";

struct Admitted {
  // A report has the same id whatever its layout and origin are.
  std::string id;
  // The report on one line, without its origin.
  std::string text;
  bool calls_itself_community = false;
};

// Refuses what is not a whole report in this program's format, and calls it `name`.
Admitted admit(std::string_view text, const std::string& name);

std::string with_origin(const std::string& admitted_text, std::string_view origin);

}  // namespace gfxcheck
