#pragma once

#include <cstddef>
#include <functional>

// Compiles a hot loop for AVX2 as well, and picks the version when the program starts.
// Clang 19 fails to emit some templates that such a function uses.
#if defined(__x86_64__) && defined(__gnu_linux__) && !defined(__clang__)
#define GFXCHECK_VECTORISED [[gnu::target_clones("avx2", "default")]]
#else
#define GFXCHECK_VECTORISED
#endif

namespace gfxcheck {

// One per core, unless OMP_NUM_THREADS says otherwise.
int worker_count();

// Calls task(0) to task(count - 1) on all workers. Rethrows the first exception.
void parallel_for(size_t count, const std::function<void(size_t)>& task);

// Until the present task ends, a library that uses OpenMP stays on this thread. parallel_for is not affected.
void keep_libraries_on_this_thread();

}  // namespace gfxcheck
