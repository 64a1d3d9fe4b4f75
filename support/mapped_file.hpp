#pragma once

#include <memory>

#include "support/files.hpp"

namespace gfxcheck {

// A whole file, read-only. Copies share one mapping.
class MappedFile {
public:
  explicit MappedFile(const fs::path& path);
  Bytes bytes() const { return bytes_; }

private:
  std::shared_ptr<void> mapping_;
  Bytes bytes_;
};

}  // namespace gfxcheck
