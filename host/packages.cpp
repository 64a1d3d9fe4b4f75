#include "host/packages.hpp"

#include "support/archive.hpp"
#include "support/http.hpp"
#include "support/sha256.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

constexpr std::string_view digest_mark = "#sha256=";
constexpr uint64_t download_limit = uint64_t{8} << 30U;

void require_digest(const std::string& name, const std::string& actual, const std::string& wanted) {
  if (!wanted.empty() && actual != wanted) {
    throw bad_input("{} has the SHA-256 {}, not {}. Check both against their source.", name, actual, wanted);
  }
}

// Folders are named by their archive's digest, and appear only once they are whole.
fs::path unpack_once(const fs::path& archive, const std::string& digest, const Cache& cache) {
  fs::path folder = cache.unpacked() / digest;
  if (!fs::is_directory(folder)) {
    const TemporaryFolder partial(cache.unpacked());
    unpack_archive(archive, partial.path());
    std::error_code another_run_won;
    fs::rename(partial.path(), folder, another_run_won);
  }
  return folder;
}

fs::path fetch_once(const std::string& url, const std::string& wanted, const Cache& cache) {
  const fs::path record = cache.downloads() / sha256(bytes_of(url));
  const std::string known = wanted.empty() ? read_tail(record, sha256_digits) : wanted;
  if (is_sha256(known) && fs::is_directory(cache.unpacked() / known)) {
    return cache.unpacked() / known;
  }
  const TemporaryFolder partial(cache.downloads());
  const fs::path archive = partial.path() / "archive";
  download(url, archive, download_limit);
  const std::string digest = sha256_of_file(archive);
  require_digest(url, digest, wanted);
  fs::path folder = unpack_once(archive, digest, cache);
  write_file(record, bytes_of(digest));
  return folder;
}

}  // namespace

fs::path package_folder(const std::string& source, const Cache& cache) {
  const size_t mark = source.rfind(digest_mark);
  std::string place = source.substr(0, mark);
  const std::string wanted =
      mark == std::string::npos ? "" : lower_case(source.substr(mark + digest_mark.size()));
  if (mark != std::string::npos && !is_sha256(wanted)) {
    throw bad_input("\"{}\" is not a SHA-256. Give all 64 hexadecimal digits.", wanted);
  }
  if (is_url(place)) {
    return fetch_once(place, wanted, cache);
  }
  if (!fs::exists(place)) {
    throw bad_input("{} does not exist. Give a folder, an archive or an archive's URL.", place);
  }
  if (fs::is_directory(place)) {
    if (!wanted.empty()) {
      throw bad_input("{} is a folder, which has no SHA-256. Leave the digest out, or give the archive.",
                      place);
    }
    return place;
  }
  const std::string digest = cache.sha256_of(place);
  require_digest(place, digest, wanted);
  return unpack_once(place, digest, cache);
}

}  // namespace gfxcheck
