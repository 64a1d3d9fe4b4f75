#pragma once

#include <functional>

#include "engine/engine.hpp"
#include "engine/llama/build.hpp"

namespace gfxcheck::llama {

// The build that `source` names. Of a product's copies, it is the one that the product would use on this
// machine, or one for `backend` unless that is empty. `note` is told of each copy that is passed over.
Build choose_build(const std::string& source, const Cache& cache, const EngineOptions& options,
                   const std::string& backend, const std::function<void(const std::string&)>& note);

}  // namespace gfxcheck::llama
