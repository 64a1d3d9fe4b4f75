#pragma once

#include <nlohmann/json_fwd.hpp>

#include "engine/server/connection.hpp"
#include "model/tokenizer.hpp"

namespace gfxcheck::server {

// Ollama's OpenAI routes wrap a prompt in the chat template, so it is asked in its own way.
enum class Dialect { openai, ollama };

// A server that takes and gives text, and the model's way from tokens to text and back.
struct TextServer {
  TextServer(Dialect its_dialect, std::string name, const Gguf& model);

  // A request for `count` greedy tokens. `length` is the most positions that its scenario needs.
  nlohmann::json request(const std::string& prompt, int count, int length) const;
  const char* route() const { return dialect == Dialect::ollama ? "/api/generate" : "/v1/completions"; }
  std::string text_of_prompt(const Tokens& prompt) const;

  Dialect dialect;
  // The server's name for the model.
  std::string model_name;
  // Null if we lack the model's. Then no scenario can be run.
  std::unique_ptr<Tokenizer> tokenizer;
  std::unordered_map<std::string, Tokens> tokens_by_text;
};

// Runs a scenario whose steps all generate.
std::optional<Failure> run_with_text(const Connection& connection, const TextServer& server,
                                     const Scenario& scenario, Capture& capture);

}  // namespace gfxcheck::server
