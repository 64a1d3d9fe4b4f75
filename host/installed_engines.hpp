#pragma once

#include <vector>

#include "support/system.hpp"

namespace gfxcheck {

// Something that the user runs models with, and the arguments with which `check` would test it.
struct InstalledEngine {
  std::string name;
  std::vector<std::string> arguments;
};

// Looks only at files: on PATH, and where llama.cpp, Ollama, LM Studio and Lemonade usually are.
std::vector<InstalledEngine> find_installed_engines();

}  // namespace gfxcheck
