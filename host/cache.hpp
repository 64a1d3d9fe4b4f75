#pragma once

#include <string>

#include "support/files.hpp"

namespace gfxcheck {

// The folder for everything that can be made or fetched again. Deleting it loses only time.
class Cache {
public:
  explicit Cache(const fs::path& root) : root_(fs::absolute(root)) {}

  // GFXCHECK_CACHE, else gfxcheck/ in the user's cache folder.
  static Cache of_user();

  fs::path canaries() const { return root_ / "canaries"; }
  fs::path goldens() const { return root_ / "goldens"; }
  fs::path downloads() const { return root_ / "downloads"; }
  fs::path unpacked() const { return root_ / "unpacked"; }

  // Reads a large file only if it has changed since it was last hashed.
  std::string sha256_of(const fs::path& file) const;

private:
  fs::path root_;
};

}  // namespace gfxcheck
