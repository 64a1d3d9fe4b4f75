#pragma once

#include "host/cache.hpp"

namespace gfxcheck::llama {

// Changes with any byte of a build, and is the same wherever the build lies. `source` is as `check
// --engine` takes it. An archive has its own digest, and one whose digest is given is not fetched.
std::string build_digest(const std::string& source, const Cache& cache);

}  // namespace gfxcheck::llama
