#pragma once

#include "engine/engine.hpp"

namespace gfxcheck {

// How much may run at once. A job that needs more memory than this runs alone.
struct JobLimits {
  size_t processes = 1;
  uint64_t memory = UINT64_MAX;
};

// `asked` is --jobs, or 0. Even that can't go beyond the memory that is known to be free.
JobLimits job_limits(const std::vector<Device>& devices, int asked, int cores,
                     std::optional<uint64_t> free_host_bytes);

}  // namespace gfxcheck
