#include "engine/llama/build_choice.hpp"

#include <algorithm>

#include "engine/llama/llama_engine.hpp"
#include "host/backend.hpp"
#include "support/text.hpp"

namespace gfxcheck::llama {

Build choose_build(const std::string& source, const Cache& cache, const EngineOptions& options,
                   const std::string& backend, const std::function<void(const std::string&)>& note) {
  LlamaCopies copies = find_copies(source, cache, options.environment);
  const auto is_for_another = [&](const LlamaCopy& copy) {
    const Words backends = copy.backend.empty() ? backends_in(copy.server.path) : Words{copy.backend};
    return std::ranges::count(backends, backend) == 0;
  };
  if (!backend.empty() && !std::ranges::all_of(copies, is_for_another)) {
    std::erase_if(copies, is_for_another);
  }
  for (const LlamaCopy& copy : copies) {
    if (!copy.is_passed_over_without_gpu || copies.size() == 1 || backend == backend::cpu) {
      break;
    }
    Build build = inspect_build(copy, source, cache);
    if (!make_llama_engine(build, options)->info().devices.empty()) {
      return build;
    }
    note(fmt::format("{} finds no GPU.", copy.product));
  }
  // If no copy finds a GPU, checking the first one shows why.
  return inspect_build(copies.front(), source, cache);
}

}  // namespace gfxcheck::llama
