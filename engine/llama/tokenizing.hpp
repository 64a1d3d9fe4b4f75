#pragma once

#include "engine/llama/launcher.hpp"

namespace gfxcheck::llama {

// Asks the build's own server, which maps the model on the CPU and computes nothing.
std::optional<PromptTokens> tokenize_on_cpu(const Launcher& launcher, const Gguf& model,
                                            const Prompt& prompt);

}  // namespace gfxcheck::llama
