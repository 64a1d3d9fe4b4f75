#pragma once

#include "engine/server/connection.hpp"

namespace gfxcheck::server {

// Ollama's OpenAI routes wrap a prompt in the chat template, so it is asked in its own way.
enum class Dialect { openai, ollama };

struct TextServer {
  Dialect dialect = Dialect::openai;
  // The server's name for the model.
  std::string model_name;
};

// Runs a scenario's generation steps through a server that takes and gives text.
std::optional<Failure> run_with_text(const Connection& connection, const TextServer& server,
                                     const Gguf& model, const Scenario& scenario, Capture& capture);

}  // namespace gfxcheck::server
