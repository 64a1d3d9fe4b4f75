#pragma once

#include <optional>

#include "engine/llama/build.hpp"
#include "model/gguf.hpp"

namespace gfxcheck::llama {

// The model's architecture or newer weight format, if the build's files do not have its name, as the object
// of "lacks". So a build that is older than a canary is known before anything runs.
std::optional<std::string> unknown_name_in(const Gguf& model, const Build& build);

bool lacks_format(const Build& build, const Format& format);

// Builds from before ggml's indexer load models with sparse attention, and let each token see all keys.
bool lacks_sparse_attention(const Build& build);

}  // namespace gfxcheck::llama
