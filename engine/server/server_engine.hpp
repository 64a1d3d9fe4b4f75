#pragma once

#include "engine/engine.hpp"
#include "engine/llama/user_flags.hpp"

namespace gfxcheck::server {

// What a server computes on, since we can't choose it.
inline constexpr std::string_view server_device = "server";

struct ServerOptions {
  std::string url;
  std::string api_key;
  // The llama.cpp flags that the server was started with, as far as the user tells us.
  llama::UserFlags flags;
  double patience_seconds = 60;
};

// A running server that we did not start. It refuses one that can't be reached or doesn't hold `model`.
std::unique_ptr<Engine> connect(const ServerOptions& options, const Gguf& model,
                                const std::string& model_sha256);

}  // namespace gfxcheck::server
