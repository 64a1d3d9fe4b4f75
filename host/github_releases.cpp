#include "host/github_releases.hpp"

#include <algorithm>
#include <set>
#include <thread>

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "embedded/release_assets_json.hpp"
#include "host/packages.hpp"
#include "support/http.hpp"
#include "support/interrupt.hpp"
#include "support/stopwatch.hpp"
#include "support/system.hpp"
#include "support/text.hpp"
#include "support/text_input.hpp"

namespace gfxcheck {
namespace {

using nlohmann::json;

constexpr double seconds_for_a_reply = 60;
constexpr double longest_wait = 120;
constexpr int most_waits = 3;
constexpr int most_pages = 500;
constexpr std::string_view tag_file = "nightly-tag.txt";

// How long GitHub asks us to stay away, if that is what the reply means.
std::optional<double> rate_limit_in(HttpReply& reply) {
  if (reply.status != 403 && reply.status != 429) {
    return std::nullopt;
  }
  if (reply.headers.contains("retry-after")) {
    return std::strtod(reply.headers["retry-after"].c_str(), nullptr);
  }
  if (reply.headers["x-ratelimit-remaining"] == "0") {
    return std::strtod(reply.headers["x-ratelimit-reset"].c_str(), nullptr) + 1 -
           static_cast<double>(std::time(nullptr));
  }
  return contains(reply.body, "rate limit") ? std::optional(60.0) : std::nullopt;
}

HttpReply get(const std::string& url) {
  for (int waits = 0;; ++waits) {
    Stopwatch stopwatch;
    HttpReply reply =
        send_all({{url, {}, environment_variable("GITHUB_TOKEN").value_or(""), /*follows_redirects=*/true}},
                 [&] { return stopwatch.seconds() < seconds_for_a_reply; })
            .front();
    const std::optional<double> wait = rate_limit_in(reply);
    if (!wait) {
      return reply;
    }
    if (*wait > longest_wait || waits == most_waits) {
      throw trouble("GitHub's rate limit is used up for the next {}. Set GITHUB_TOKEN, or try again then.",
                    human_seconds(std::max(1.0, *wait)));
    }
    for (stopwatch.restart(); stopwatch.seconds() < *wait; throw_if_interrupted()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  }
}

void require_success(const HttpReply& reply, const std::string& repository) {
  if (reply.status == 404 || reply.status == 401) {
    throw bad_input("GitHub answered {} for the repository {}. Check its name, and any GITHUB_TOKEN.",
                    reply.status, repository);
  }
  if (!reply.ok()) {
    throw trouble(
        "cannot list the releases of {}: {} {:.200}. Try again, or give the archives' URLs yourself.",
        repository, reply.status != 0 ? std::to_string(reply.status) : "no answer,", reply.body);
  }
}

std::vector<Release> releases_in(const std::string& body) {
  // Times in UTC, as GitHub writes them, sort as text.
  const json an_hour_ago = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr) - 3600));
  std::vector<Release> releases;
  try {
    for (const json& entry : json::parse(body).get<std::vector<json>>()) {
      Release release{entry.at("tag_name"), {}, entry.value("prerelease", false)};
      for (const json& asset : entry.at("assets")) {
        const json digest = asset.value("digest", json());
        std::string mark;
        if (digest.is_string() && digest.get<std::string>().starts_with("sha256:")) {
          mark = replace_all(digest.get<std::string>(), "sha256:", "#sha256=");
        } else if (const json uploaded = asset.value("updated_at", json()); uploaded.is_string()) {
          mark = "#uploaded=" + slug(uploaded.get<std::string>());
        }
        const std::string url = asset.at("browser_download_url");
        if (is_url(url)) {
          release.assets.push_back({asset.at("name"), url + mark});
        }
      }
      const json published = entry.value("published_at", json());
      release.may_get_more_files =
          release.assets.empty() || (published.is_string() && published > an_hour_ago);
      if (!entry.value("draft", false)) {
        releases.push_back(std::move(release));
      }
    }
  } catch (const json::exception&) {
    throw trouble("the answer is not a list of releases. Check GITHUB_API_URL, and any proxy.");
  }
  return releases;
}

}  // namespace

std::optional<int> Release::build_number() const {
  int number = 0;
  return RE2::FullMatch(tag, R"(b(\d{1,9}))", &number) ? std::optional(number) : std::nullopt;
}

bool Release::names_another() const {
  return std::ranges::count(assets, tag_file, &ReleaseAsset::name) != 0;
}

std::optional<std::string> Release::source_matching(const std::string& glob) const {
  std::vector<ReleaseAsset> matches = assets;
  // Archives named cudart-* hold only CUDA's own libraries.
  std::erase_if(matches, [&](const ReleaseAsset& asset) {
    return !matches_glob(glob, asset.name) ||
           (asset.name.starts_with("cudart-") && !glob.starts_with("cudart"));
  });
  std::ranges::sort(matches, is_naturally_before, &ReleaseAsset::name);
  Words names;
  std::set<std::string> builds;
  for (const ReleaseAsset& asset : matches) {
    std::string build = names.emplace_back(asset.name);
    RE2::Replace(&build, R"(cuda-\d+(\.\d+)*)", "cuda");
    builds.insert(build);
  }
  if (builds.size() > 1) {
    throw bad_input("several files of the release {} match {}: {}. Give a narrower pattern.", tag, glob,
                    join(names, ", "));
  }
  return matches.empty() ? std::nullopt : std::optional(matches.front().source);
}

void list_releases(const std::string& repository, const std::function<bool(const Release&)>& wants_more) {
  if (!RE2::FullMatch(repository, R"(\w[\w-]*/[\w.-]*\w[\w.-]*)")) {
    throw bad_input("\"{}\" is not a GitHub repository. Write OWNER/REPO.", repository);
  }
  std::string api = environment_variable("GITHUB_API_URL").value_or("https://api.github.com");
  api += api.ends_with('/') ? "" : "/";
  std::string url = fmt::format("{}repos/{}/releases?per_page=100", api, repository);
  for (int page = 0; page < most_pages; ++page) {
    HttpReply reply = get(url);
    require_success(reply, repository);
    // A link that leads elsewhere must not get the token.
    if (!std::ranges::all_of(releases_in(reply.body), wants_more) ||
        !RE2::PartialMatch(reply.headers["link"], R"re(<([^>]+)>; *rel="next")re", &url) ||
        !url.starts_with(api)) {
      return;
    }
  }
}

std::string tag_with_builds(const Release& release) {
  if (!release.names_another()) {
    return release.tag;
  }
  const Cache cache = Cache::of_user();
  const std::string& source = std::ranges::find(release.assets, tag_file, &ReleaseAsset::name)->source;
  std::string tag = trim(read_text(single_file(source, cache), 1024));
  if (!RE2::FullMatch(tag, R"([\w.+-]+)")) {
    throw bad_input("the {} of the release {} holds no tag. Name a release that has builds.", tag_file,
                    release.tag);
  }
  return tag;
}

Release find_tagged_release(const std::string& repository, const std::string& tag) {
  const auto find = [&](const std::string& wanted) {
    std::optional<Release> found;
    list_releases(repository, [&](const Release& release) {
      if (release.tag == wanted) {
        found = release;
      }
      return !found;
    });
    if (!found) {
      throw bad_input("{} has no release {}. Give a tag from its list of releases.", repository, wanted);
    }
    return *found;
  };
  const Release release = find(tag);
  return release.names_another() ? find(tag_with_builds(release)) : release;
}

std::vector<Release> newest_releases(const std::string& repository) {
  // More than a day's, since releases of one day may be listed in any order.
  constexpr size_t enough = 60;
  std::vector<Release> releases;
  list_releases(repository, [&](const Release& release) {
    if (release.build_number() || (!release.is_prerelease && !release.names_another())) {
      releases.push_back(release);
    }
    return releases.size() < enough;
  });
  order_by_build_number(releases);
  return releases;
}

void order_by_build_number(std::vector<Release>& releases) {
  if (std::ranges::all_of(releases,
                          [](const Release& release) { return release.build_number().has_value(); })) {
    std::ranges::sort(releases, std::greater(), &Release::build_number);
  }
}

std::string usual_asset_glob(const std::string& backend) {
  const json globs =
      json::parse(embedded::release_assets_json, nullptr, true, /*ignore_comments=*/true).at(os.name);
  return globs.value(backend, globs.at("Vulkan").get<std::string>());
}

}  // namespace gfxcheck
