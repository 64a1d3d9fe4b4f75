#pragma once

#include "engine/server/text_requests.hpp"

// Ollama takes text, but since 0.12.11 it can tell the 20 likeliest tokens to follow, with their
// log-probabilities. That is the top of one row of logits.
namespace gfxcheck::server {

bool gives_top_tokens(const Connection& connection, const TextServer& server);

// Runs a scenario that does not generate. A row is left out if its prompt's text would be read as other
// tokens, or if Ollama tells nothing of it, as when the text would end there.
std::optional<Failure> run_with_top_tokens(const Connection& connection, const TextServer& server,
                                           const Scenario& scenario, Capture& capture);

}  // namespace gfxcheck::server
