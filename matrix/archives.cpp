#include "matrix/archives.hpp"

#include <algorithm>

#include "host/backend.hpp"
#include "host/github_releases.hpp"
#include "host/llama_layout.hpp"
#include "report/expectation.hpp"
#include "support/http.hpp"

namespace gfxcheck {
namespace {

using Archives = std::map<std::string, TargetBuild>;

std::string glob_of(const EngineEntry& engine) {
  return engine.asset.empty()
             ? usual_asset_glob(engine.backends.empty() ? backend::vulkan : engine.backends.front())
             : engine.asset;
}

std::string filled(const std::string& glob, const std::string& family, const std::string& target) {
  return replace_all(replace_all(glob, "{family}", family), "{target}", target);
}

// Projects write gfx110X and gfx110x alike.
std::string in_any_case(const std::string& family) {
  return family.ends_with('x') || family.ends_with('X') ? family.substr(0, family.size() - 1) + "[Xx]"
                                                        : family;
}

Release files_in(const fs::path& folder) {
  if (!fs::is_directory(folder)) {
    throw bad_input("{} is not a folder. Give the folder that holds the engine's archives.", folder.string());
  }
  Release files{folder.string()};
  for (const fs::path& file : list_folder(folder)) {
    files.assets.push_back({file.filename().string(), file.string()});
  }
  return files;
}

class ArchiveFinder {
public:
  ArchiveFinder(EngineEntry& engine, const std::vector<TargetEntry>& targets)
      : engine_(engine), glob_(glob_of(engine)) {
    std::ranges::copy_if(targets, std::back_inserter(targets_),
                         [&](const TargetEntry& target) { return engine.is_for(target.name); });
  }

  bool lacks_some_archive(const Release& release) const {
    return std::ranges::any_of(archives_in(release),
                               [](const auto& each) { return each.second.source.empty(); });
  }

  bool has_some_archive(const Release& release) const {
    return std::ranges::any_of(release.assets,
                               [&](const ReleaseAsset& asset) { return is_its_archive(asset.name); });
  }

  void use_folder() {
    const Release files = files_in(engine_.archive_folder);
    use(files);
    refuse_other_versions();
  }

  void use_tag() {
    try {
      const Release release = find_tagged_release(engine_.release, engine_.tag);
      engine_.tag = release.tag;
      use(release);
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::bad_input && fs::is_directory(engine_.tag)) {
        throw bad_input("{} To use the folder of that name, write ./{}.", error.what(), engine_.tag);
      }
      throw;
    }
  }

  // `releases` start with the newest, and `latest` is one of them.
  void use_latest(const std::vector<Release>& releases, const Release& latest) {
    if (std::ranges::none_of(releases, [&](const Release& release) { return has_some_archive(release); })) {
      throw bad_input("{} has no recent release with a file like {}. Check the engine's \"asset\".",
                      engine_.release, glob_);
    }
    engine_.tag = latest.tag;
    if (&latest != &releases.front()) {
      engine_.notices.push_back(
          fmt::format("The release {} of {} is still being uploaded, so the engine {} is {}.",
                      releases.front().tag, engine_.release, engine_.name, latest.tag));
    }
    const auto whole =
        std::ranges::find_if(releases, [&](const Release& release) { return !lacks_some_archive(release); });
    use(latest, whole == releases.end()
                    ? ""
                    : fmt::format(" To test the newest release that has every archive, add --pin {}.",
                                  shell_quote(engine_.name + "=" + whole->tag)));
  }

private:
  bool is_its_archive(const std::string& name) const { return matches_glob(filled(glob_, "*", "*"), name); }

  std::string place_of(const Release& release) const {
    return engine_.archive_folder.empty() ? fmt::format("The release {} of {}", release.tag, engine_.release)
                                          : "The folder " + release.tag;
  }

  TargetBuild archive_for(const TargetEntry& target, const Release& release) const {
    std::set<std::string> tried;
    for (const std::string& family : target.families) {
      const std::string glob = filled(glob_, in_any_case(family), target.name);
      tried.insert(filled(glob_, family, target.name));
      try {
        if (const std::optional<std::string> source = release.source_matching(glob)) {
          return {*source, "", std::ranges::find(release.assets, *source, &ReleaseAsset::source)->name, glob};
        }
      } catch (const Error& several) {
        return {"", several.what()};
      }
    }
    return {"", fmt::format("{} has no file like {}.", place_of(release),
                            join({tried.begin(), tried.end()}, " or "))};
  }

  Archives archives_in(const Release& release) const {
    Archives archives;
    for (const TargetEntry& target : targets_) {
      archives[target.name] = archive_for(target, release);
    }
    return archives;
  }

  void use(const Release& release, const std::string& advice = "") {
    engine_.archives = archives_in(release);
    std::set<std::string> used;
    for (auto& [target, build] : engine_.archives) {
      build.problem += build.source.empty() ? advice : "";
      used.insert(build.archive);
    }
    Words unused;
    for (const ReleaseAsset& asset : release.assets) {
      if (engine_.has_archive_for_each_family() && is_its_archive(asset.name) && !used.contains(asset.name)) {
        unused.push_back(asset.name);
      }
    }
    if (!unused.empty()) {
      engine_.notices.push_back(
          fmt::format("No target of the engine {} uses these archives, so they are not judged: {}.",
                      engine_.name, join(unused, ", ")));
    }
  }

  // The numbers in an archive's name, apart from those of its family or target.
  std::vector<uint64_t> version_of(const TargetEntry& target) const {
    std::string name = lower_case(engine_.archives.at(target.name).archive);
    for (const std::string& family : target.families) {
      name = replace_all(name, lower_case(family), "");
    }
    return numbers_in(replace_all(name, target.name, ""));
  }

  // A folder may still hold yesterday's archive for a family whose build failed today.
  void refuse_other_versions() {
    std::vector<TargetEntry> found = targets_;
    std::erase_if(found,
                  [&](const TargetEntry& target) { return engine_.archives.at(target.name).source.empty(); });
    if (found.empty()) {
      return;
    }
    const TargetEntry newest =
        std::ranges::max(found, {}, [&](const TargetEntry& target) { return version_of(target); });
    for (const TargetEntry& target : found) {
      if (TargetBuild& build = engine_.archives.at(target.name); version_of(target) != version_of(newest)) {
        build = {
            "",
            fmt::format(
                "The archive {} is of another version than {}. Put the archives of one release in {}.",
                build.archive, engine_.archives.at(newest.name).archive, engine_.archive_folder.string())};
      }
    }
  }

  EngineEntry& engine_;
  std::string glob_;
  std::vector<TargetEntry> targets_;
};

// A finished release is never passed over, since a pass would then be for another build than the latest.
const Release& latest_among(const std::vector<Release>& releases, Matrix& matrix,
                            const std::string& repository) {
  const auto is_being_uploaded = [&](const Release& release) {
    return release.may_get_more_files && std::ranges::any_of(matrix.engines, [&](EngineEntry& engine) {
             const ArchiveFinder finder(engine, matrix.targets);
             return engine.release == repository && finder.lacks_some_archive(release) &&
                    std::ranges::any_of(
                        releases, [&](const Release& other) { return !finder.lacks_some_archive(other); });
           });
  };
  if (releases.empty()) {
    throw bad_input("{} has no release with builds. Check the engine's \"release\".", repository);
  }
  const auto latest = std::ranges::find_if_not(releases, is_being_uploaded);
  return latest != releases.end() ? *latest : releases.front();
}

}  // namespace

void use_path(EngineEntry& engine, const std::string& path) {
  const bool holds_archives = engine.has_archive_for_each_family() || !engine.release.empty() ||
                              (!engine.asset.empty() && fs::is_directory(path) && !find_server(path));
  engine.archive_folder = holds_archives ? path : "";
  engine.source = holds_archives ? "" : path;
}

void pin_engine(EngineEntry& engine, const std::string& pin) {
  // A tag may have the name of a folder, so a folder needs a slash.
  const bool is_folder = fs::is_directory(pin) && (fs::path(pin).has_parent_path() || pin == ".");
  if (!engine.release.empty() && !is_folder) {
    engine.tag = pin;
    engine.archive_folder.clear();
  } else if (is_url(pin) && !engine.has_archive_for_each_family()) {
    engine.source = pin;
  } else {
    engine.tag.clear();
    use_path(engine, fs::absolute(pin).string());
  }
}

void find_archives(Matrix& matrix, const std::set<std::string>& engines) {
  // Each repository is asked once, since a release may come out between two questions.
  std::map<std::string, std::vector<Release>> releases_of;
  for (EngineEntry& engine : matrix.engines) {
    if (!engine.has_archives() || !engines.contains(engine.name)) {
      continue;
    }
    ArchiveFinder finder(engine, matrix.targets);
    try {
      if (!engine.archive_folder.empty()) {
        finder.use_folder();
      } else if (!engine.tag.empty()) {
        finder.use_tag();
      } else {
        if (!releases_of.contains(engine.release)) {
          releases_of.emplace(engine.release, newest_releases(engine.release));
        }
        const std::vector<Release>& releases = releases_of.at(engine.release);
        finder.use_latest(releases, latest_among(releases, matrix, engine.release));
      }
    } catch (const Error& error) {
      engine.problem = Error(error.kind(), message_unless_interrupted(error));
    }
  }
}

}  // namespace gfxcheck
