#include "host/installed_engines.hpp"

#include <algorithm>

#include "host/ollama_store.hpp"
#include "host/products/products.hpp"

namespace gfxcheck {
namespace {

std::vector<InstalledEngine> installed_builds() {
  std::vector<fs::path> folders = program_search_path();
  if (const auto home = home_folder()) {
    folders.insert(folders.end(), {*home / ".llama-app", *home / "llama.cpp/build/bin"});
  }
  std::vector<InstalledEngine> found;
  for (const fs::path& folder : folders) {
    for (const char* name : {"llama-server", "llama"}) {
      const fs::path program = (folder / name).concat(os.program_suffix);
      if (std::error_code unknown; fs::is_regular_file(program, unknown)) {
        const std::vector<std::string> arguments{"--engine", fs::canonical(program).parent_path().string()};
        if (std::ranges::count(found, arguments, &InstalledEngine::arguments) == 0) {
          found.push_back({"llama.cpp", arguments});
        }
      }
    }
  }
  return found;
}

bool has_llama_cpp(const Product& product) {
  try {
    return !product.installed_copies(current_environment()).empty();
  } catch (const Error&) {
    // It is installed. A check of it will say what is wrong with its files.
    return true;
  } catch (const fs::filesystem_error&) {
    return false;
  }
}

}  // namespace

std::vector<InstalledEngine> find_installed_engines() {
  std::vector<InstalledEngine> found = installed_builds();
  for (const Product* product : products()) {
    if (has_llama_cpp(*product)) {
      found.push_back({std::string(product->title), {"--engine", std::string(product->name)}});
    }
  }
  // An Ollama from before 0.30 has no llama-server, so it is checked while it runs.
  const std::optional<std::string> model = any_ollama_model(ollama_stores());
  const bool is_on_path = std::ranges::any_of(program_search_path(), [](const fs::path& folder) {
    std::error_code unknown;
    return fs::is_regular_file((folder / "ollama").concat(os.program_suffix), unknown);
  });
  if ((is_on_path || model) && std::ranges::count(found, ollama_product.title, &InstalledEngine::name) == 0) {
    found.push_back({"Ollama", {"--server", "http://127.0.0.1:11434", "--model", model.value_or("NAME")}});
  }
  return found;
}

}  // namespace gfxcheck
