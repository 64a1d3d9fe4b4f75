#include "causes/bisect/search_range.hpp"

#include <algorithm>
#include <set>

#include "host/github_releases.hpp"
#include "host/packages.hpp"
#include "support/http.hpp"

namespace gfxcheck::bisect {
namespace {

Parents chain(size_t length) {
  Parents parents(length);
  for (size_t index = 1; index < length; ++index) {
    parents[index] = {index - 1};
  }
  return parents;
}

// Oldest first. An end such as v0.7.0 stands for the release that it names.
std::vector<Release> releases_between(const std::string& repository, Ends ends) {
  std::vector<Release> releases;
  const auto find = [&](const std::string& tag) { return std::ranges::find(releases, tag, &Release::tag); };
  list_releases(repository, [&](const Release& release) {
    for (std::string* end : {&ends.older, &ends.newer}) {
      *end = *end == release.tag ? tag_with_builds(release) : *end;
    }
    if (!release.names_another()) {
      releases.push_back(release);
    }
    return find(ends.older) == releases.end() || find(ends.newer) == releases.end();
  });
  for (const std::string& tag : {ends.older, ends.newer}) {
    if (find(tag) == releases.end()) {
      throw bad_input("{} has no release {}. Give a tag from its list of releases.", repository, tag);
    }
  }
  order_by_build_number(releases);
  std::ranges::reverse(releases);
  if (find(ends.newer) <= find(ends.older)) {
    throw ends_swapped(ends);
  }
  return {find(ends.older), find(ends.newer) + 1};
}

}  // namespace

// Trouble with the network is no reason to skip a build, so that is still thrown.
std::optional<std::string> use_build(const std::string& source, CheckRequest& check) {
  try {
    require_engine(source, Cache::of_user());
  } catch (const Error& error) {
    rethrow_unless_bad_input(error);
    return error.what();
  }
  check.engine = source;
  return std::nullopt;
}

Error ends_swapped(const Ends& ends) {
  return bad_input(
      "{} is newer than {}. Swap --good and --bad, and use --find-fix if and only if the newer is the good "
      "one.",
      ends.older, ends.newer);
}

SearchRange range_of_list(const BisectRequest& request, const Runtime& runtime) {
  const bool drivers = !request.drivers.empty();
  const bool rocms = !request.rocms.empty();
  const std::vector<std::string>& names =
      drivers ? request.drivers : (rocms ? request.rocms : request.builds);
  if (names.size() < 2 || std::set(names.begin(), names.end()).size() != names.size()) {
    throw bad_input(
        "there must be two or more to search, each named once. List them from the oldest to the newest.");
  }
  SearchRange range{.parents = chain(names.size())};
  for (const std::string& name : names) {
    // A mistyped path is refused now, and not skipped an hour from now.
    if ((drivers || rocms) && runtime.wrapper.empty()) {
      with_runtime({}, drivers ? Runtime{.vulkan_driver = name} : Runtime{.rocm = name});
    } else if (!drivers && !rocms && !is_url(name) && !fs::exists(Source::parse(name).place)) {
      throw bad_input("{} does not exist. Give a folder, an archive or an archive's URL.", name);
    }
    range.candidates.push_back({name});
  }
  range.prepare = [=](size_t candidate, CheckRequest& check) -> std::optional<std::string> {
    if (!drivers && !rocms) {
      return use_build(names[candidate], check);
    }
    (drivers ? check.runtime.vulkan_driver : check.runtime.rocm) = names[candidate];
    return std::nullopt;
  };
  return range;
}

SearchRange range_of_releases(const BisectRequest& request, const Ends& ends, const std::string& backend) {
  const std::vector<Release> releases = releases_between(request.releases, ends);
  const std::string glob = request.asset.empty() ? usual_asset_glob(backend) : request.asset;
  SearchRange range{.parents = chain(releases.size())};
  std::vector<std::string> sources;
  for (const Release& release : releases) {
    sources.push_back(release.source_matching(glob).value_or(""));
    range.candidates.push_back({release.tag, "",
                                sources.back().empty()
                                    ? fmt::format("it has no file like {}. Name another with --asset.", glob)
                                    : ""});
  }
  range.prepare = [sources](size_t candidate, CheckRequest& check) {
    return use_build(sources[candidate], check);
  };
  return range;
}

}  // namespace gfxcheck::bisect
