#pragma once

#include "host/cache.hpp"

namespace gfxcheck {

// The folder that holds what `source` names: a folder, an archive, or an archive's URL. An archive
// or URL may end in #sha256=DIGEST. Each is downloaded and unpacked once, and then needs no network.
fs::path package_folder(const std::string& source, const Cache& cache);

}  // namespace gfxcheck
