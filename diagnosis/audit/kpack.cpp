#include "diagnosis/audit/kpack.hpp"

#include <set>

#include <re2/re2.h>

#include "support/mapped_file.hpp"
#include "support/message_pack.hpp"
#include "support/text.hpp"

namespace gfxcheck::audit {
namespace {

constexpr size_t most_search_paths = 256;

// The files that a path names, with any target in place of @GFXARCH@.
std::vector<fs::path> files_like(const fs::path& folder, const std::string& search_path) {
  std::set<fs::path> places{folder};
  for (const fs::path& part : fs::path(replace_all(search_path, "\\", "/"))) {
    const RE2 pattern(replace_all(RE2::QuoteMeta(part.string()), R"(\@GFXARCH\@)", "gfx.+"), RE2::Latin1);
    std::set<fs::path> next;
    for (const fs::path& place : places) {
      if (!contains(part.string(), "@GFXARCH@")) {
        next.insert((place / part).lexically_normal());
        continue;
      }
      for (const fs::path& entry : list_folder(place)) {
        if (RE2::FullMatch(entry.filename().string(), pattern)) {
          next.insert(entry);
        }
      }
    }
    places = std::move(next);
  }
  std::error_code absent;
  std::erase_if(places, [&](const fs::path& place) { return !fs::is_regular_file(place, absent); });
  return {places.begin(), places.end()};
}

}  // namespace

std::map<std::string, std::vector<GfxTarget>> read_kpack_index(const FileView& archive,
                                                               std::string_view name) {
  if (!archive.starts_with("KPAK") || archive.at<uint32_t>(4) != 1) {
    throw archive.damaged("it is not a kpack archive of version 1, the only one that this gfxcheck reads");
  }
  const std::optional<PackedValue> index = PackedValue::parse(archive.from(archive.at<uint64_t>(8)).bytes());
  if (!index) {
    throw archive.damaged("its index can't be read");
  }
  std::map<std::string, std::vector<GfxTarget>> bundles;
  for (const auto& [key, objects] : (*index)["toc"].entries()) {
    if (key != name && key.substr(0, key.rfind('#')) != name) {
      continue;
    }
    for (const auto& object : objects.entries()) {
      if (const auto target = GfxTarget::parse(object.first)) {
        bundles[std::string(key)].push_back(*target);
      }
    }
  }
  return bundles;
}

KpackCode read_kpack_code(const FileView& reference, const fs::path& binary, const fs::path& boundary) {
  const std::optional<PackedValue> fields = PackedValue::parse(reference.bytes());
  const auto paths = fields ? (*fields)["kpack_search_paths"].items() : std::vector<PackedValue>();
  if (paths.empty() || paths.size() > most_search_paths) {
    throw reference.damaged("its kpack reference can't be read");
  }
  KpackCode code;
  std::map<std::string, Bundle> bundles;
  for (const PackedValue& search_path : paths) {
    for (const fs::path& path :
         files_like(binary.parent_path(), code.search_paths.emplace_back(search_path.text()))) {
      if (!boundary.empty() && !is_inside(path, boundary)) {
        continue;
      }
      const MappedFile archive(path);
      for (const auto& [key, targets] :
           read_kpack_index({archive.bytes(), path.string()}, (*fields)["kernel_name"].text())) {
        for (const GfxTarget& target : targets) {
          bundles[key].objects.push_back({target});
        }
      }
    }
  }
  for (auto& entry : bundles) {
    code.bundles.push_back(std::move(entry.second));
  }
  code.bundles.resize(std::max<size_t>(1, code.bundles.size()));
  return code;
}

}  // namespace gfxcheck::audit
