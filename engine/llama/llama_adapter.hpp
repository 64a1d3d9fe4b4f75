#pragma once

#include "engine/adapter.hpp"

namespace gfxcheck::llama {

// For llama.cpp builds: a folder, a program, an archive, a URL, or the copy inside a product such as Ollama.
const Adapter& adapter();

}  // namespace gfxcheck::llama
