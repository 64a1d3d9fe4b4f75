#pragma once

#include <filesystem>
#include <fstream>
#include <memory>
#include <string>

#include "support/bytes.hpp"

namespace gfxcheck {

namespace fs = std::filesystem;

// For a path that the user gave. The remedy follows the cause.
Error read_failure(const fs::path& path, std::error_code cause);
// The same, with the cause in errno.
Error read_failure(const fs::path& path);

std::string read_file(const fs::path& path);

// At most the last `limit` bytes. A missing file is empty.
std::string read_tail(const fs::path& path, size_t limit);

// The entries of a folder, sorted. Empty if it can't be read.
std::vector<fs::path> list_folder(const fs::path& folder);

// Whether there is a file at that path, and it is not empty.
bool has_contents(const fs::path& file);

// Whether `path` is `folder` or lies under it, going by their names alone.
bool starts_with_folder(const fs::path& path, const fs::path& folder);
// The same, once links are resolved.
bool is_inside(const fs::path& path, const fs::path& folder);

// Makes the folder if need be, and tells why nothing can be written in it, if so.
std::error_code try_writing_in(const fs::path& folder);

// The system's. Refuses one that can't be written in.
fs::path temporary_files_folder();

// A file that appears, whole, only when committed. Two writers may race: the last one wins.
// A device or a pipe, such as /dev/stdout, is written to as it is.
class AtomicFile {
public:
  explicit AtomicFile(fs::path path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(Bytes bytes);
  void commit();

private:
  void require_good() const;

  fs::path path_;
  // Empty for a device or a pipe.
  fs::path temporary_;
  std::ofstream stream_;
};

void write_file(const fs::path& path, Bytes bytes);

class FileLock;

// A new private folder, removed with its contents on destruction.
class TemporaryFolder {
public:
  // Its name is PREFIX.partial-N.
  explicit TemporaryFolder(const fs::path& parent = temporary_files_folder(), const std::string& prefix = "");
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const fs::path& path() const { return path_; }

private:
  fs::path path_;
  // On a file beside the folder. It shows that the folder's owner still lives.
  std::unique_ptr<FileLock> lock_;
};

// Removes the temporary files and folders that killed runs left in `folder`.
void remove_leftovers(const fs::path& folder);

}  // namespace gfxcheck
