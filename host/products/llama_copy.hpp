#pragma once

#include "host/llama_layout.hpp"
#include "support/system.hpp"

namespace gfxcheck {

// A llama.cpp server, and what the product that brought it adds when it starts it.
struct LlamaCopy {
  ServerProgram server;
  // Such as "Ollama (rocm_v7_2)". Empty for a build that stands alone.
  std::string product;
  // Such as ROCm. Empty if the product does not say.
  std::string backend;
  // These come first on the library path, in this order.
  std::vector<fs::path> library_path;
  Environment variables;
  // The product goes on to its next copy if this one finds no GPU.
  bool is_passed_over_without_gpu = false;

  // `environment`, as the product would pass it to the server.
  Environment applied_to(Environment environment) const;
};

using LlamaCopies = std::vector<LlamaCopy>;

}  // namespace gfxcheck
