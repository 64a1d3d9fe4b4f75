#include "matrix/matrix.hpp"

#include <algorithm>

#include <re2/re2.h>

namespace gfxcheck {

TargetBuild EngineEntry::build_for(const std::string& target) const {
  if (const auto found = archives.find(target); found != archives.end()) {
    return found->second;
  }
  return {source, problem ? problem->what() : ""};
}

std::string EngineEntry::system() const {
  static const RE2 windows("(?i)(?:^|[^a-z])win(?:dows)?(?:[^a-z]|$)");
  static const RE2 linux_words("(?i)ubuntu|linux");
  const bool names_windows = RE2::PartialMatch(asset, windows);
  if (!has_archives() || names_windows == RE2::PartialMatch(asset, linux_words)) {
    return "";
  }
  return names_windows ? "Windows" : "Linux";
}

std::set<std::string> Matrix::engines_matching(const Words& globs) const {
  Words all;
  std::ranges::transform(engines, std::back_inserter(all), &AxisEntry::name);
  std::set<std::string> chosen;
  for (const std::string& glob : globs.empty() ? Words{"*"} : globs) {
    Words matched = all;
    // A name may itself have a glob's characters in it.
    const bool is_name = !globs.empty() && std::ranges::count(all, glob) != 0;
    std::erase_if(
        matched, [&](const std::string& name) { return is_name ? name != glob : !matches_glob(glob, name); });
    if (matched.empty()) {
      throw bad_input("{} has no engine \"{}\". Choose one of {:.300}.", file.string(), glob,
                      join(all, ", "));
    }
    chosen.insert(matched.begin(), matched.end());
  }
  return chosen;
}

}  // namespace gfxcheck
