#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "host/cache.hpp"
#include "host/products/llama_copy.hpp"

namespace gfxcheck::llama {

// Why the tap can't drive a build. Any session may find that out, on any thread.
class TapObstacle {
public:
  std::string text() const {
    const std::scoped_lock lock(mutex_);
    return text_;
  }
  bool empty() const { return text().empty(); }
  void set(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    text_ = text;
  }

private:
  mutable std::mutex mutex_;
  std::string text_;
};

// An unmodified llama.cpp build on disk.
struct Build {
  LlamaCopy copy;
  // The folders that hold its own libraries. None for a static build.
  std::vector<fs::path> library_folders;
  std::vector<fs::path> libraries;
  // Of the server and those libraries. A build's own version number can't be trusted to tell it apart.
  std::string sha256;
  // Such as 9222, from its package's record or from a name in its path. Empty if neither tells.
  std::string number_in_name;
  // All engines of this build share it.
  std::shared_ptr<TapObstacle> tap_obstacle = std::make_shared<TapObstacle>();

  const fs::path& server() const { return copy.server.path; }
  // The folder that holds all of it.
  fs::path root() const;
  // Its folders, and each file that its digest covers.
  std::vector<fs::path> needed_paths() const;
  // `inherited`, with what its programs need to find their libraries.
  Environment environment_from(const Environment& inherited) const;
};

// The GPU back ends that the libraries of the build in `folder` are for. Empty if it is static, or absent.
std::vector<std::string> backends_in(const fs::path& folder);

// `source` is a folder, its llama-server or llama program, an archive, an archive's URL, or a product's
// name. An archive or URL may end in #sha256=DIGEST. There is at least one copy, and a product's come in
// the order in which it would choose them.
LlamaCopies find_copies(const std::string& source, const Cache& cache, const Environment& environment);

Build inspect_build(const LlamaCopy& copy, const std::string& source, const Cache& cache);

// The first of those copies.
Build find_build(const std::string& source, const Cache& cache);

}  // namespace gfxcheck::llama
