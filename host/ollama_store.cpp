#include "host/ollama_store.hpp"

#include <nlohmann/json.hpp>

#include "support/sha256.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

constexpr const char* default_host = "registry.ollama.ai";
constexpr const char* default_namespace = "library";

// HOST, NAMESPACE, MODEL and TAG, or nothing if `name` is not a model's name.
std::vector<std::string> name_parts(const std::string& name) {
  std::vector<std::string> parts = split(name, "/");
  if (parts.empty() || parts.size() > 3 || name.starts_with('/')) {
    return {};
  }
  std::vector<std::string> model_and_tag = split(parts.back(), ":");
  if (model_and_tag.empty() || model_and_tag.size() > 2) {
    return {};
  }
  model_and_tag.resize(2, "latest");
  parts.back() = model_and_tag[0];
  const std::vector<std::string> defaults{default_host, default_namespace};
  parts.insert(parts.begin(), defaults.begin(), defaults.begin() + (3 - std::ssize(parts)));
  parts.push_back(model_and_tag[1]);
  return parts;
}

// Ollama ignores letter case in names.
std::optional<fs::path> find_manifest(const fs::path& store, const std::vector<std::string>& parts) {
  fs::path path = store / "manifests";
  for (const std::string& part : parts) {
    const std::vector<fs::path> entries = list_folder(path);
    const auto match = std::ranges::find(entries, lower_case(part), [](const fs::path& entry) {
      return lower_case(entry.filename().string());
    });
    if (match == entries.end()) {
      return std::nullopt;
    }
    path = *match;
  }
  return path;
}

std::string weights_digest(const fs::path& manifest) {
  try {
    const auto document = nlohmann::json::parse(read_file(manifest));
    for (const auto& layer : document.at("layers")) {
      const std::string digest = replace_all(layer.at("digest").get<std::string>(), "sha256:", "");
      if (layer.at("mediaType") == "application/vnd.ollama.image.model" && is_sha256(digest)) {
        return digest;
      }
    }
  } catch (const nlohmann::json::exception&) {
    throw bad_input("Ollama's manifest {} is damaged. Pull the model again.", manifest.string());
  }
  throw bad_input("Ollama's manifest {} lists no GGUF weights. Choose a model that runs locally.",
                  manifest.string());
}

}  // namespace

std::vector<fs::path> ollama_stores() {
  if (const auto store = environment_variable("OLLAMA_MODELS")) {
    return {*store};
  }
  std::vector<fs::path> stores{"/usr/share/ollama/.ollama/models", "/var/lib/ollama/models",
                               "/var/lib/ollama"};
  if (const auto home = home_folder()) {
    stores.insert(stores.begin(), *home / ".ollama" / "models");
  }
  return stores;
}

std::optional<std::string> any_ollama_model(const std::vector<fs::path>& stores) {
  for (const fs::path& store : stores) {
    for (const fs::path& model : list_folder(store / "manifests" / default_host / default_namespace)) {
      if (const std::vector<fs::path> tags = list_folder(model); !tags.empty()) {
        return fmt::format("{}:{}", model.filename().string(), tags.front().filename().string());
      }
    }
  }
  return std::nullopt;
}

std::optional<fs::path> find_ollama_model(const std::string& name, const std::vector<fs::path>& stores) {
  const std::vector<std::string> parts = name_parts(name);
  if (parts.empty()) {
    return std::nullopt;
  }
  for (const fs::path& store : stores) {
    if (const auto manifest = find_manifest(store, parts)) {
      return store / "blobs" / ("sha256-" + weights_digest(*manifest));
    }
  }
  return std::nullopt;
}

}  // namespace gfxcheck
