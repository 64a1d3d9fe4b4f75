#pragma once

#include "engine/server/connection.hpp"

namespace gfxcheck::server {

// The tokens that a llama-server makes of a prompt. Nothing if it refuses. For a model with no template it
// would use ChatML, so `has_template` must say whether there is one.
std::optional<PromptTokens> tokenize(const Connection& connection, const Prompt& prompt, bool has_template);

}  // namespace gfxcheck::server
