#include "engine/llama/build_digest.hpp"

#include <algorithm>
#include <set>

#include "engine/llama/build.hpp"
#include "host/packages.hpp"
#include "support/http.hpp"
#include "support/interrupt.hpp"
#include "support/sha256.hpp"

namespace gfxcheck::llama {
namespace {

constexpr size_t most_files = 200'000;

// By their names within the build.
using Files = std::map<std::string, fs::path>;

// A linked folder is followed, since a program can load files through it. `walked` has the real folders that
// lead here, so that a link back to one of them is no endless loop.
void add_files(const fs::path& folder, const fs::path& root, Files& files, std::set<fs::path> walked = {}) {
  if (!fs::is_directory(folder)) {
    return;
  }
  const fs::path real = fs::canonical(folder);
  if (std::ranges::any_of(walked, [&](const fs::path& above) { return is_inside(above, real); })) {
    return;
  }
  walked.insert(real);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    throw_if_interrupted();
    const fs::path name = entry.path().filename();
    if (name == ".git" || name == "__pycache__" || name == "gfxcheck-out") {
      continue;
    }
    if (std::error_code dangling; entry.is_regular_file(dangling)) {
      files.emplace(entry.path().lexically_relative(root).generic_string(), entry.path());
    } else if (entry.is_directory(dangling)) {
      add_files(entry.path(), root, files, walked);
    }
    if (files.size() > most_files) {
      throw bad_input("{} has more than {} files. Give a folder that holds only the build.", root.string(),
                      most_files);
    }
  }
}

// Debian's /usr also holds every other program.
bool is_system_install(const Build& build) {
  return std::ranges::any_of(build.library_folders, is_multiarch_folder);
}

// A build tree also holds objects and logs, which change and are not shipped.
Files files_of(const fs::path& place, const Cache& cache) {
  Files files;
  const std::optional<Build> build =
      find_server(place) ? std::optional(find_build(place.string(), cache)) : std::nullopt;
  const fs::path root = build ? build->root() : place;
  if (fs::exists(root / "CMakeCache.txt")) {
    for (const char* shipped : {"bin", "lib", "lib64"}) {
      add_files(root / shipped, root, files);
    }
  } else if (fs::is_directory(place) && !(build && is_system_install(*build))) {
    add_files(root, root, files);
  }
  if (build) {
    for (const fs::path& folder : build->copy.library_path) {
      if (!is_inside(folder, root)) {
        add_files(folder, root, files);
      }
    }
    files.emplace("server", build->server());
    for (const fs::path& library : build->libraries) {
      files.emplace("library " + library.filename().string(), library);
    }
  }
  return files;
}

std::string digest_of(const Files& files, const Cache& cache) {
  Sha256 stamps;
  for (const auto& [name, file] : files) {
    stamps.update(bytes_of(fmt::format("{}\n{}\n", name, file_stamp(file))));
  }
  const fs::path memo = cache.hashes() / stamps.finish();
  if (std::string known = read_tail(memo, sha256_digits); is_sha256(known)) {
    return known;
  }
  Sha256 contents;
  std::map<fs::path, std::string> digests;
  for (const auto& [name, file] : files) {
    throw_if_interrupted();
    std::string& digest = digests[fs::canonical(file)];
    digest = digest.empty() ? cache.sha256_of(file) : digest;
    contents.update(bytes_of(fmt::format("{}  {}\n", digest, name)));
  }
  std::string digest = contents.finish();
  write_file(memo, bytes_of(digest));
  return digest;
}

}  // namespace

std::string build_digest(const std::string& source, const Cache& cache) {
  const Source parts = Source::parse(source);
  if (is_url(parts.place)) {
    return parts.sha256.empty() ? package_folder(source, cache).filename().string() : parts.sha256;
  }
  if (fs::is_regular_file(parts.place) && !find_server(parts.place)) {
    return cache.sha256_of(single_file(source, cache));
  }
  return digest_of(
      files_of(fs::is_regular_file(parts.place) ? fs::path(parts.place) : package_folder(source, cache),
               cache),
      cache);
}

}  // namespace gfxcheck::llama
