#include "support/parallel.hpp"

#include <exception>

#include <omp.h>

#include "support/interrupt.hpp"

namespace gfxcheck {
namespace {

// Read before main, because a BLAS may lower OpenMP's default later.
const int workers = omp_get_max_threads();

}  // namespace

int worker_count() {
  return workers;
}

void keep_libraries_on_this_thread() {
  omp_set_num_threads(1);
}

void parallel_for(size_t count, const std::function<void(size_t)>& task) {
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) num_threads(workers) if (count > 1)
  for (size_t index = 0; index < count; ++index) {
    try {
      throw_if_interrupted();
      task(index);
    } catch (...) {
#pragma omp critical
      failure = failure ? failure : std::current_exception();
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace gfxcheck
