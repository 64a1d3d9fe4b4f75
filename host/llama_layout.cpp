#include "host/llama_layout.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "support/operating_system.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

constexpr const char* server_name = "llama-server";
constexpr const char* single_name = "llama";

// For either system, since a gate on one judges builds for both.
std::optional<ServerProgram> as_server(const fs::path& file) {
  const std::string name = replace_all(file.filename().string(), ".exe", "");
  if (std::error_code unknown;
      (name != server_name && name != single_name) || !fs::is_regular_file(file, unknown)) {
    return std::nullopt;
  }
  return ServerProgram{fs::canonical(file), name == single_name};
}

// Installs keep the server in bin/, build trees in build/bin/, Visual Studio in Release/ there, and Ollama in
// lib/ollama/.
std::optional<ServerProgram> search_for_server(const fs::path& folder, int wrappers) {
  for (const char* name : {server_name, single_name}) {
    for (const char* place : {".", "bin", "build/bin", "bin/Release", "build/bin/Release", "lib/ollama"}) {
      for (const char* suffix : {os.program_suffix, "", ".exe"}) {
        if (auto server = as_server((folder / place / name).concat(suffix))) {
          return server;
        }
      }
    }
  }
  std::vector<fs::path> inner = list_folder(folder);
  std::erase_if(inner, [](const fs::path& entry) {
    std::error_code unknown;
    return !fs::is_directory(entry, unknown);
  });
  return wrappers > 0 && inner.size() == 1 ? search_for_server(inner.front(), wrappers - 1) : std::nullopt;
}

}  // namespace

std::optional<ServerProgram> find_server(const fs::path& place) {
  const std::optional<ServerProgram> server = as_server(place);
  return server ? server : search_for_server(place, 2);
}

bool is_multiarch_folder(const fs::path& folder) {
  return folder.filename().string().ends_with("-linux-gnu");
}

std::vector<fs::path> library_places(const fs::path& server) {
  const fs::path programs = server.parent_path();
  const fs::path prefix = programs.parent_path();
  std::vector<fs::path> homes{prefix / "lib", prefix / "lib64"};
  std::ranges::copy_if(list_folder(prefix / "lib"), std::back_inserter(homes), is_multiarch_folder);
  std::vector<fs::path> places{programs};
  places.insert(places.end(), homes.begin(), homes.end());
  // Distributions keep private libraries in llama/, and back ends in ggml/ or ggml/backends0/.
  for (const fs::path& home : homes) {
    places.insert(places.end(), {home / "llama", home / "ggml"});
    for (const fs::path& folder : list_folder(home / "ggml")) {
      if (folder.filename().string().starts_with("backends")) {
        places.push_back(folder);
      }
    }
  }
  return places;
}

bool is_llama_library(const fs::path& file) {
  static const RE2 own(R"(lib(llama|ggml|mtmd).*\.so(\.\d+)*|(lib)?(llama|ggml|mtmd).*\.dll)");
  return RE2::FullMatch(file.filename().string(), own);
}

std::vector<fs::path> llama_libraries_in(const fs::path& folder) {
  std::vector<fs::path> libraries = list_folder(folder);
  std::erase_if(libraries,
                [](const fs::path& file) { return !is_llama_library(file) || !fs::is_regular_file(file); });
  return libraries;
}

}  // namespace gfxcheck
