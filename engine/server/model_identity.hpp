#pragma once

#include "engine/server/connection.hpp"

// Whether a server holds the model that we were given. If it didn't, right answers would look
// wrong, so each of these throws a message that says what it holds.
namespace gfxcheck::server {

// `properties` is the server's answer to /props.
void require_llama_server_model(const Connection& connection, const nlohmann::json& properties,
                                const Gguf& model, const std::string& sha256);

// The name under which a llama-server in router mode offers the model.
std::string find_in_router(const Connection& connection, const Gguf& model, const std::string& sha256);

// Ollama's name for the model with this digest. Nothing if the server is not Ollama.
std::optional<std::string> find_in_ollama(const Connection& connection, const std::string& sha256);

// Other servers tell only names, so the name must resemble the file's.
std::string find_by_name(const Connection& connection, const Gguf& model);

}  // namespace gfxcheck::server
