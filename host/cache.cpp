#include "host/cache.hpp"

#include "support/sha256.hpp"
#include "support/system.hpp"

namespace gfxcheck {

Cache Cache::of_user() {
  if (const auto folder = environment_variable("GFXCHECK_CACHE")) {
    return Cache(*folder);
  }
  if (const auto folder = user_cache_folder()) {
    return Cache(*folder / "gfxcheck");
  }
  throw bad_input("there is no home folder to keep a cache in. Set GFXCHECK_CACHE to a folder.");
}

std::string Cache::sha256_of(const fs::path& file) const {
  constexpr uintmax_t large = uintmax_t{32} << 20U;
  const std::string stamp = file_stamp(file);
  if (fs::file_size(file) < large) {
    return sha256_of_file(file);
  }
  const fs::path memo = root_ / "hashes" / sha256(bytes_of(fs::canonical(file).string() + "\n" + stamp));
  std::string digest = read_tail(memo, sha256_digits);
  if (!is_sha256(digest)) {
    digest = sha256_of_file(file);
    write_file(memo, bytes_of(digest));
  }
  return digest;
}

}  // namespace gfxcheck
