#pragma once

#include <optional>
#include <vector>

#include "support/files.hpp"

// Where llama.cpp's files are in an install, a build tree, a release archive or a distribution's packages.
namespace gfxcheck {

struct ServerProgram {
  // With links resolved.
  fs::path path;
  // It is the single `llama` program, and not `llama-server`.
  bool is_single = false;
};

// `place` is the program, a folder that holds it, or a folder that only wraps such a folder.
std::optional<ServerProgram> find_server(const fs::path& place);

// Debian keeps libraries in a folder for each processor architecture, such as lib/x86_64-linux-gnu.
bool is_multiarch_folder(const fs::path& folder);

// The folders in which that program's own libraries may be.
std::vector<fs::path> library_places(const fs::path& server);

// Whether a file is named like a library of llama.cpp or ggml.
bool is_llama_library(const fs::path& file);
std::vector<fs::path> llama_libraries_in(const fs::path& folder);

}  // namespace gfxcheck
