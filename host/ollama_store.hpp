#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace gfxcheck {

// OLLAMA_MODELS if it is set, else the user's store and the system service's.
std::vector<fs::path> ollama_stores();

// The name of one of the models from Ollama's own library.
std::optional<std::string> any_ollama_model(const std::vector<fs::path>& stores);

// The GGUF file behind a name of the form [[HOST/]NAMESPACE/]MODEL[:TAG].
std::optional<fs::path> find_ollama_model(const std::string& name, const std::vector<fs::path>& stores);

}  // namespace gfxcheck
