#include "host/packages.hpp"

#include <re2/re2.h>

#include "support/archive.hpp"
#include "support/http.hpp"
#include "support/sha256.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

constexpr std::string_view digest_mark = "#sha256=";

void require_digest(const Source& source, const std::string& actual) {
  if (!source.sha256.empty() && actual != source.sha256) {
    throw bad_input("{} has the SHA-256 {}, not {}. Check both against their source.", source.place, actual,
                    source.sha256);
  }
}

// Entries are named by their file's digest, and appear only once they are whole.
fs::path fill_once(fs::path entry, const Cache& cache, const std::function<void(const fs::path&)>& fill) {
  cache.hold(entry);
  if (!fs::is_directory(entry)) {
    const TemporaryFolder partial(entry.parent_path(), entry.filename().string());
    fill(partial.path());
    fs::permissions(partial.path(), fs::status(entry.parent_path()).permissions());
    std::error_code error;
    fs::rename(partial.path(), entry, error);
    // Another run may have made it first.
    if (error && !fs::is_directory(entry)) {
      throw trouble("cannot create {}: {}. Delete what is there, and run again.", entry.string(),
                    error.message());
    }
    cache.trim();
  }
  return entry;
}

Download download_of(std::string url) {
  const std::string hub = environment_variable("HF_ENDPOINT").value_or("https://huggingface.co");
  std::string rest;
  if (!RE2::FullMatch(url, R"(https://(?:huggingface|hf)\.co(/.*))", &rest)) {
    return {std::move(url), "", Cache::byte_limit()};
  }
  RE2::Replace(&rest, "^((?:/[^/]+){2,3}?)/blob/", R"(\1/resolve/)");
  return {hub + rest, environment_variable("HF_TOKEN").value_or(""), Cache::byte_limit()};
}

// `store` moves or unpacks the downloaded file into the new entry of `shelf`.
fs::path fetch_once(const Source& source, const fs::path& shelf, const Cache& cache,
                    const std::function<void(const fs::path& file, const fs::path& entry)>& store) {
  const std::string key = sha256(bytes_of(source.place));
  const fs::path record = cache.hashes() / key;
  const FileLock one_at_a_time(cache.hashes() / (key + ".lock"));
  one_at_a_time.take();
  if (const std::string known = source.sha256.empty() ? read_tail(record, sha256_digits) : source.sha256;
      is_sha256(known)) {
    cache.hold(shelf / known);
    if (fs::is_directory(shelf / known)) {
      return shelf / known;
    }
  }
  const fs::path partial = cache.downloads() / key;
  cache.hold(partial);
  const fs::path file = download(download_of(source.place), partial);
  const std::string digest = sha256_of_file(file);
  // Right or wrong, a whole file is nothing to go on from.
  const TemporaryFolder whole(cache.downloads(), key);
  fs::rename(file, whole.path() / "archive");
  fs::remove_all(partial);
  require_digest(source, digest);
  write_file(record, bytes_of(digest));
  return fill_once(shelf / digest, cache, [&](const fs::path& entry) {
    store(whole.path() / "archive", entry);
    fs::remove(whole.path() / "archive");
  });
}

std::string file_name_in(const std::string& url) {
  std::string name = "file";
  RE2::PartialMatch(url, R"(^[^?#]*/(\w[\w.+-]{0,200})(?:[?#]|$))", &name);
  return name;
}

}  // namespace

Source Source::parse(const std::string& text) {
  const size_t mark = text.rfind(digest_mark);
  if (mark == std::string::npos) {
    return {text};
  }
  Source source{text.substr(0, mark), lower_case(text.substr(mark + digest_mark.size()))};
  if (!is_sha256(source.sha256)) {
    throw bad_input("\"{}\" is not a SHA-256. Give all 64 hexadecimal digits.", source.sha256);
  }
  return source;
}

std::string Source::text() const {
  return sha256.empty() ? place : fmt::format("{}{}{}", place, digest_mark, sha256);
}

fs::path package_folder(const std::string& source, const Cache& cache) {
  const Source parts = Source::parse(source);
  const auto unpack = [](const fs::path& archive, const fs::path& entry) { unpack_archive(archive, entry); };
  if (is_url(parts.place)) {
    return fetch_once(parts, cache.unpacked(), cache, unpack);
  }
  if (!fs::exists(parts.place)) {
    throw bad_input("{} does not exist. Give a folder, an archive or an archive's URL.", parts.place);
  }
  if (fs::is_directory(parts.place)) {
    if (!parts.sha256.empty()) {
      throw bad_input("{} is a folder, which has no SHA-256. Leave the digest out, or give the archive.",
                      parts.place);
    }
    return parts.place;
  }
  const std::string digest = cache.sha256_of(parts.place);
  require_digest(parts, digest);
  return fill_once(cache.unpacked() / digest, cache,
                   [&](const fs::path& entry) { unpack(parts.place, entry); });
}

fs::path single_file(const std::string& source, const Cache& cache) {
  const Source parts = Source::parse(source);
  fs::path path = parts.place;
  if (is_url(parts.place)) {
    const std::vector<fs::path> files = list_folder(
        fetch_once(parts, cache.downloads(), cache, [&](const fs::path& file, const fs::path& entry) {
          fs::rename(file, entry / file_name_in(parts.place));
        }));
    if (files.empty()) {
      throw trouble("the cache has lost {}. Delete {}.", parts.place, cache.downloads().string());
    }
    path = files.front();
  }
  if (!parts.sha256.empty()) {
    require_digest({path.string(), parts.sha256}, cache.sha256_of(path));
  }
  return path;
}

}  // namespace gfxcheck
