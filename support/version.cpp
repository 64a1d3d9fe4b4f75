#include "support/version.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace gfxcheck {

std::optional<Version> Version::find_in(std::string_view text) {
  static const RE2 form(R"((\d+)\.(\d+))");
  Version version;
  return RE2::PartialMatch(text, form, &version.first, &version.second) ? std::optional(version)
                                                                        : std::nullopt;
}

std::string Version::text() const {
  return fmt::format("{}.{}", first, second);
}

}  // namespace gfxcheck
