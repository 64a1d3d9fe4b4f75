#pragma once

#include <optional>

#include "support/files.hpp"

namespace gfxcheck {

// What this process's Linux control groups still let it use, as in a container or a Slurm job. Nothing if
// they set no limit. `root` is the folder that holds proc and sys.
std::optional<uint64_t> memory_left_in_cgroups(const fs::path& root);

}  // namespace gfxcheck
