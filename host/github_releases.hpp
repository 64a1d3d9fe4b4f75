#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace gfxcheck {

struct ReleaseAsset {
  std::string name;
  // Its URL, with #sha256=DIGEST if GitHub tells that. Otherwise it has #uploaded=TIME, since a file can be
  // replaced under the same URL.
  std::string source;
};

struct Release {
  std::string tag;
  std::vector<ReleaseAsset> assets;
  bool is_prerelease = false;
  // It has no files yet, or is less than an hour old. A release's files are uploaded one by one.
  bool may_get_more_files = false;

  // 11669, if the tag is b11669.
  std::optional<int> build_number() const;
  // llama.cpp's vX.Y.Z releases hold no builds, only a file that names the release that has them.
  bool names_another() const;
  // Nothing if no file matches. Refuses a glob that several match, unless they are one build for several
  // versions of CUDA. Then it gives that for the oldest, which runs on the most drivers.
  std::optional<std::string> source_matching(const std::string& glob) const;
};

// Newest first, until `wants_more` says no. It asks GITHUB_API_URL or GitHub itself, with any GITHUB_TOKEN.
void list_releases(const std::string& repository, const std::function<bool(const Release&)>& wants_more);

// The tag of the release whose files `release` stands for: its own, or the one that it names.
std::string tag_with_builds(const Release& release);

// The release with this tag, or the one that it names.
Release find_tagged_release(const std::string& repository, const std::string& tag);

// The newest releases that hold builds, newest first. llama.cpp marks all its numbered builds as prereleases,
// so those count. Other prereleases do not.
std::vector<Release> newest_releases(const std::string& repository);

// If all are numbered builds, this orders them by number, newest first. GitHub's own order is by date.
void order_by_build_number(std::vector<Release>& releases);

// `backend` is such as Vulkan or ROCm.
std::string usual_asset_glob(const std::string& backend);

}  // namespace gfxcheck
