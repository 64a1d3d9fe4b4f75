#include "support/files.hpp"

#include <algorithm>
#include <cerrno>
#include <random>
#include <sstream>

#include <re2/re2.h>

#include "support/file_lock.hpp"
#include "support/system.hpp"

namespace gfxcheck {
namespace {

std::string unique_name() {
  std::random_device entropy;
  return fmt::format(".partial-{:08x}{:08x}", entropy(), entropy());
}

fs::path lock_beside(const fs::path& temporary) {
  return fs::path(temporary).concat(".lock");
}

bool is_leftover(const fs::path& entry) {
  static const RE2 temporary_name(R"(.*\.partial-[0-9a-f]{16})");
  if (!RE2::FullMatch(entry.filename().string(), temporary_name)) {
    return false;
  }
  std::error_code gone;
  if (fs::exists(lock_beside(entry), gone)) {
    try {
      return FileLock(lock_beside(entry)).try_take();
    } catch (const Error&) {
      return false;
    }
  }
  // A file that is being written has no lock. Nor has a folder of an earlier release.
  const auto changed = fs::last_write_time(entry, gone);
  return !gone && fs::file_time_type::clock::now() - changed > std::chrono::days(7);
}

void create_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    throw trouble("cannot create {}: {}. Choose a folder that you can write to.", folder.string(),
                  error.message());
  }
}

// A rename would put a plain file in its place. /dev/stdout leads to one when output is redirected.
bool is_stream(const fs::path& path) {
  std::error_code absent;
  const fs::file_status status = fs::status(path, absent);
  return fs::is_character_file(status) || fs::is_fifo(status) || path == "/dev/stdout" ||
         path == "/dev/stderr";
}

std::string rest_of(std::ifstream& stream) {
  std::ostringstream text;
  text << stream.rdbuf();
  return std::move(text).str();
}

}  // namespace

Error read_failure(const fs::path& path, std::error_code cause) {
  return bad_input("cannot read {}: {}. Check the path{}.", path.string(), cause.message(),
                   cause == std::errc::permission_denied ? ", and that this user may read it" : "");
}

Error read_failure(const fs::path& path) {
  return read_failure(path, {errno, std::generic_category()});
}

std::string read_file(const fs::path& path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) {
    throw read_failure(path);
  }
  return rest_of(stream);
}

std::string read_tail(const fs::path& path, size_t limit) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) {
    return {};
  }
  std::ifstream stream(path, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(size - std::min<uintmax_t>(size, limit)));
  return rest_of(stream);
}

bool has_contents(const fs::path& file) {
  std::error_code absent;
  return fs::file_size(file, absent) > 0 && !absent;
}

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::error_code unreadable;
  std::vector<fs::path> entries(fs::directory_iterator(folder, unreadable), {});
  std::ranges::sort(entries);
  return entries;
}

bool starts_with_folder(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

bool is_inside(const fs::path& path, const fs::path& folder) {
  const fs::path relative = fs::weakly_canonical(path).lexically_relative(fs::weakly_canonical(folder));
  return !relative.empty() && *relative.begin() != "..";
}

std::error_code try_writing_in(const fs::path& folder) {
  const fs::path trial = folder / unique_name();
  std::error_code error;
  if (fs::create_directories(trial, error)) {
    fs::remove(trial, error);
  }
  return error;
}

fs::path temporary_files_folder() {
  std::error_code error;
  fs::path folder = fs::temp_directory_path(error);
  error = error ? error : try_writing_in(folder);
  if (error) {
    throw trouble("cannot make a temporary folder: {}. Set {} to a folder that you can write to.",
                  error.message(), os.has_posix_files ? "TMPDIR" : "TMP");
  }
  return folder;
}

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)) {
  if (is_stream(path_)) {
    stream_.open(path_, std::ios::binary | std::ios::app);
  } else {
    const fs::path folder = fs::absolute(path_).parent_path();
    create_folder(folder);
    temporary_ = folder / unique_name();
    stream_.open(temporary_, std::ios::binary);
  }
  require_good();
}

AtomicFile::~AtomicFile() {
  stream_.close();
  std::error_code already_committed;
  fs::remove(temporary_, already_committed);
}

void AtomicFile::write(Bytes bytes) {
  stream_ << text_of(bytes);
  require_good();
}

void AtomicFile::commit() {
  stream_.close();
  require_good();
  if (!temporary_.empty()) {
    move_into_place(temporary_, path_);
  }
}

void AtomicFile::require_good() const {
  if (!stream_) {
    throw trouble("cannot write {}: {}. Check the folder's permissions and free space.", path_.string(),
                  std::strerror(errno));
  }
}

void write_file(const fs::path& path, Bytes bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

TemporaryFolder::TemporaryFolder(const fs::path& parent, const std::string& prefix)
    : path_(fs::absolute(parent) / (prefix + unique_name())) {
  create_folder(path_.parent_path());
  try {
    lock_ = std::make_unique<FileLock>(lock_beside(path_));
    lock_->try_take();
  } catch (const Error&) {
    // On a file system without locks, only its age will show that the folder was left.
    lock_.reset();
  }
  create_folder(path_);
  fs::permissions(path_, fs::perms::owner_all);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  lock_.reset();
  fs::remove(lock_beside(path_), ignored);
}

void remove_leftovers(const fs::path& folder) {
  for (const fs::path& entry : list_folder(folder)) {
    if (is_leftover(entry)) {
      std::error_code another_users;
      fs::remove_all(entry, another_users);
      fs::remove(lock_beside(entry), another_users);
    }
  }
}

}  // namespace gfxcheck
