#include "host/cache.hpp"

#include <ranges>

#include <re2/re2.h>

#include "support/sha256.hpp"
#include "support/system.hpp"

namespace gfxcheck {
namespace {

uint64_t bytes_in(const fs::path& folder) {
  uint64_t bytes = 0;
  std::error_code gone;
  for (fs::recursive_directory_iterator file(folder, gone); file != end(file); file.increment(gone)) {
    const uintmax_t size = file->is_symlink(gone) ? 0 : file->file_size(gone);
    bytes += gone ? 0 : size;
  }
  return bytes;
}

}  // namespace

Cache Cache::of_user() {
  if (const auto folder = environment_variable("GFXCHECK_CACHE")) {
    return Cache(*folder);
  }
  if (const auto folder = user_cache_folder(); folder && !try_writing_in(*folder / "gfxcheck")) {
    return Cache(*folder / "gfxcheck");
  }
  static const TemporaryFolder for_this_run;
  Cache cache(for_this_run.path());
  cache.is_temporary_ = true;
  return cache;
}

uint64_t Cache::byte_limit() {
  const std::string given = environment_variable("GFXCHECK_CACHE_GB").value_or("100");
  double gigabytes = 0;
  if (!RE2::FullMatch(given, R"((\d{1,6}(?:\.\d+)?))", &gigabytes) || gigabytes == 0) {
    throw bad_input("GFXCHECK_CACHE_GB is \"{}\". Make it a number above 0, such as 50.", given);
  }
  return static_cast<uint64_t>(gigabytes * 1e9);
}

fs::path Cache::lock_of(const fs::path& entry) const {
  return root_ / "locks" / (entry.parent_path().filename().string() + "-" + entry.filename().string());
}

void Cache::hold(const fs::path& entry) const {
  held_->emplace_back(lock_of(entry)).take(FileLock::Mode::shared);
  std::error_code not_there_yet;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), not_there_yet);
}

void Cache::trim() const {
  std::multimap<fs::file_time_type, std::pair<fs::path, uint64_t>> by_last_use;
  uint64_t total = 0;
  for (const fs::path& folder : {downloads(), unpacked()}) {
    for (const fs::path& entry : list_folder(folder)) {
      std::error_code gone;
      total += by_last_use.emplace(fs::last_write_time(entry, gone), std::pair(entry, bytes_in(entry)))
                   ->second.second;
    }
  }
  const uint64_t limit = byte_limit();
  for (const auto& [entry, bytes] : by_last_use | std::views::values) {
    // Whoever makes ENTRY.partial-N holds ENTRY.
    if (const FileLock lock(lock_of(entry.parent_path() / entry.stem())); total > limit && lock.try_take()) {
      // First out of sight, so that half an entry is never taken for a whole one.
      const fs::path doomed = fs::path(entry).replace_extension("evicted");
      std::error_code not_ours;
      fs::rename(entry, doomed, not_ours);
      fs::remove_all(doomed, not_ours);
      total -= bytes;
    }
  }
}

void Cache::remove_leftovers() const {
  for (const fs::path& folder :
       {temporary_files_folder(), canaries(), goldens(), downloads(), unpacked(), wrappers()}) {
    gfxcheck::remove_leftovers(folder);
  }
}

std::string Cache::sha256_of(const fs::path& file) const {
  constexpr uintmax_t large = uintmax_t{32} << 20U;
  const std::string stamp = file_stamp(file);
  if (fs::file_size(file) < large) {
    return sha256_of_file(file);
  }
  const fs::path memo = hashes() / sha256(bytes_of(fs::canonical(file).string() + "\n" + stamp));
  std::string digest = read_tail(memo, sha256_digits);
  if (!is_sha256(digest)) {
    digest = sha256_of_file(file);
    write_file(memo, bytes_of(digest));
  }
  return digest;
}

}  // namespace gfxcheck
