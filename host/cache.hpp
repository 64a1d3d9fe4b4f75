#pragma once

#include <list>
#include <memory>
#include <string>

#include "support/file_lock.hpp"
#include "support/files.hpp"

namespace gfxcheck {

// The folder for everything that can be made or fetched again. Deleting it loses only time.
class Cache {
public:
  explicit Cache(const fs::path& root) : root_(fs::absolute(root)) {}

  // GFXCHECK_CACHE, else gfxcheck/ in the user's cache folder. If that can't be written, it is a temporary
  // folder that goes when the program ends.
  static Cache of_user();
  // For downloads and unpacked archives together: GFXCHECK_CACHE_GB, else 100 GB.
  static uint64_t byte_limit();

  bool is_temporary() const { return is_temporary_; }

  fs::path canaries() const { return root_ / "canaries"; }
  fs::path goldens() const { return root_ / "goldens"; }
  fs::path hashes() const { return root_ / "hashes"; }
  fs::path downloads() const { return root_ / "downloads"; }
  fs::path unpacked() const { return root_ / "unpacked"; }
  fs::path wrappers() const { return root_ / "wrappers"; }
  fs::path examinations() const { return root_ / "examinations"; }

  // Removes what killed runs left in it, and among the system's temporary files.
  void remove_leftovers() const;

  // Reads a large file only if it has changed since it was last hashed.
  std::string sha256_of(const fs::path& file) const;

  // Marks a folder of downloads() or unpacked() as used. No run evicts it while a copy of this object lives.
  void hold(const fs::path& entry) const;
  // Evicts those that were used longest ago, until the rest are within the limit or in use.
  void trim() const;

private:
  fs::path lock_of(const fs::path& entry) const;

  fs::path root_;
  bool is_temporary_ = false;
  std::shared_ptr<std::list<FileLock>> held_ = std::make_shared<std::list<FileLock>>();
};

}  // namespace gfxcheck
