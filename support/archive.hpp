#pragma once

#include "support/files.hpp"

namespace gfxcheck {

struct ArchiveLimits {
  uint64_t unpacked_bytes = uint64_t{32} << 30U;
  uint64_t entries = 200'000;
  // Checked once 64 MiB have come out, so that a bomb is refused early.
  uint64_t expansion = 200;
};

// Unpacks a zip or a compressed tar into `folder`, which must exist. It keeps run bits, and links
// that stay inside the folder. An entry that leads outside, or is a device or pipe, is refused.
void unpack_archive(const fs::path& archive_path, const fs::path& folder, const ArchiveLimits& limits = {});

}  // namespace gfxcheck
