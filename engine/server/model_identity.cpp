#include "engine/server/model_identity.hpp"

#include <algorithm>
#include <cctype>

#include <nlohmann/json.hpp>

#include "support/sha256.hpp"
#include "support/text.hpp"

namespace gfxcheck::server {
namespace {

using nlohmann::json;

Error different_model(const Connection& connection, const std::string& held) {
  return bad_input("the server at {} holds a different model: {}. Give --model the file that it serves.",
                   connection.base_url, held.empty() ? "none at all" : held);
}

// "koboldcpp/Qwen3-0.6B-Q8_0.gguf" and "qwen3_0.6b-q8_0" come out the same.
std::string plain_name(const std::string& name) {
  std::string plain = replace_all(lower_case(name.substr(name.find_last_of("/\\") + 1)), "gguf", "");
  std::erase_if(plain, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return plain;
}

// Nothing if the server's file is not on this machine.
std::optional<bool> is_same_file(const std::string& path, const Gguf& model, const std::string& sha256) {
  std::error_code not_here;
  if (!fs::path(path).is_absolute() || !fs::is_regular_file(path, not_here) || !std::ifstream(path).good()) {
    return std::nullopt;
  }
  if (fs::equivalent(path, model.paths().front())) {
    return true;
  }
  if (model.paths().size() > 1) {
    return std::nullopt;
  }
  return fs::file_size(path) == fs::file_size(model.paths().front()) && sha256_of_file(path) == sha256;
}

// A router lists the arguments with which it would start each model.
std::string routed_path(const json& entry) {
  const json& arguments = json_at(entry, "/status/args");
  for (size_t index = 1; arguments.is_array() && index < arguments.size(); ++index) {
    if (arguments[index - 1] == "--model" || arguments[index - 1] == "-m") {
      return text_at(arguments[index], "");
    }
  }
  return "";
}

}  // namespace

std::string find_in_router(const Connection& connection, const Gguf& model, const std::string& sha256) {
  const json models = connection.get("/v1/models");
  std::string of_same_name;
  for (const json& entry : json_at(models, "/data")) {
    const std::string path = routed_path(entry);
    const std::optional<bool> same = is_same_file(path, model, sha256);
    if (same == true) {
      return text_at(entry, "/id");
    }
    if (!same && of_same_name.empty() && plain_name(path) == plain_name(model.paths().front().string())) {
      of_same_name = text_at(entry, "/id");
    }
  }
  return of_same_name.empty() ? find_by_name(connection, model) : of_same_name;
}

void require_llama_server_model(const Connection& connection, const json& properties, const Gguf& model,
                                const std::string& sha256) {
  const json models = connection.get("/v1/models");
  const json& entries = json_at(models, "/data");
  const auto entry = std::find_if(entries.begin(), entries.end(), [&](const json& each) {
    return connection.routed_model.empty() || json_at(each, "/id") == connection.routed_model;
  });
  const json facts = entry != entries.end() ? json_at(*entry, "/meta") : json();
  const std::string path = text_at(properties, "/model_path");
  uint64_t weight_bytes = 0;
  for (const auto& tensor : model.tensors()) {
    weight_bytes += tensor.second.data.size();
  }
  const bool sizes_known = std::ranges::all_of(
      model.tensors(), [](const auto& tensor) { return tensor.second.format != nullptr; });
  const bool sizes_differ = json_at(facts, "/n_params") != model.parameter_count() ||
                            (sizes_known && json_at(facts, "/size") != weight_bytes);
  // Early routers tell no sizes. A fine-tune has the same sizes, so if the server's file is here, it decides.
  const bool goes_by_name = facts.is_null() && !connection.routed_model.empty();
  if ((sizes_differ && !goes_by_name) || is_same_file(path, model, sha256) == false) {
    throw different_model(connection, path);
  }
}

std::optional<std::string> find_in_ollama(const Connection& connection, const std::string& sha256) {
  const json tags = connection.get("/api/tags");
  std::vector<std::string> names;
  bool tells_digests = false;
  for (const json& entry : json_at(tags, "/models")) {
    const std::string& name = names.emplace_back(text_at(entry, "/name"));
    const std::string recipe = text_at(connection.post("/api/show", {{"model", name}}), "/modelfile");
    if (contains(recipe, "sha256-" + sha256)) {
      return name;
    }
    tells_digests |= contains(recipe, "sha256-");
  }
  // Servers that only imitate Ollama tell no digests.
  if (tells_digests) {
    throw different_model(connection, join(names, ", "));
  }
  return std::nullopt;
}

std::string find_by_name(const Connection& connection, const Gguf& model) {
  const json models = connection.get("/v1/models");
  const std::string file = plain_name(model.paths().front().filename().string());
  std::vector<std::string> names;
  std::string best;
  for (const json& entry : json_at(models, "/data")) {
    const std::string& name = names.emplace_back(text_at(entry, "/id"));
    // Names often leave out the quantisation that ends a file's name.
    if (!plain_name(name).empty() && file.starts_with(plain_name(name)) &&
        plain_name(name).size() > plain_name(best).size()) {
      best = name;
    }
  }
  if (best.empty()) {
    throw different_model(connection, join(names, ", "));
  }
  return best;
}

}  // namespace gfxcheck::server
