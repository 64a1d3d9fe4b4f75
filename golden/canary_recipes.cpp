#include <nlohmann/json.hpp>

#include "embedded/canaries_json.hpp"
#include "golden/canary.hpp"
#include "support/sha256.hpp"
#include "support/text.hpp"

template <>
struct nlohmann::adl_serializer<gfxcheck::KeyValue> {
  static void to_json(json& written, const gfxcheck::KeyValue& value) {
    std::visit([&](const auto& typed) { written = typed; }, value);
  }

  static void from_json(const json& written, gfxcheck::KeyValue& value) {
    if (written.is_object()) {
      value = written.at("u64").get<std::vector<uint64_t>>();
    } else if (written.is_array() && written.at(0).is_boolean()) {
      value = written.get<std::vector<bool>>();
    } else if (written.is_array() && written.at(0).is_number_float()) {
      value = written.get<std::vector<float>>();
    } else if (written.is_array()) {
      value = written.get<std::vector<int32_t>>();
    } else if (written.is_boolean()) {
      value = written.get<bool>();
    } else if (written.is_number_float()) {
      value = written.get<float>();
    } else {
      value = written.get<int>();
    }
  }
};

namespace gfxcheck {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recipe, architecture, format, expert_format, mixed_formats, layers, width,
                                   heads, kv_heads, head_size, inner_width, vocabulary, experts,
                                   active_experts, window, rope_base, rope_scaling, sharpness, last_sharpness,
                                   residual, ties_output, keys, optional_tensors, indexer_band, projector,
                                   projector_keys)

namespace {

using nlohmann::json;

// Raise it when write_canary changes what it writes, so that cached files are left behind.
constexpr int writer_version = 1;

json resolved(const json& recipes, const std::string& name) {
  const json& own = recipes.at(name);
  json recipe = own.contains("like") ? resolved(recipes, own["like"]) : json(Recipe{});
  for (const auto& [key, value] : own.items()) {
    if (key == "keys") {
      recipe.at(key).update(value);
    } else if (key != "like") {
      recipe.at(key) = value;
    }
  }
  return recipe;
}

const json& document() {
  static const json parsed = json::parse(embedded::canaries_json, nullptr, true, /*ignore_comments=*/true);
  return parsed;
}

std::map<std::string, Recipe> read_recipes(const json& section) {
  std::map<std::string, Recipe> recipes;
  for (const auto& entry : section.items()) {
    recipes[entry.key()] = resolved(section, entry.key());
  }
  return recipes;
}

std::string digest_of(const CanaryFile& file) {
  const std::string model = sha256_of_file(file.path);
  return file.projector.empty() ? model : sha256(bytes_of(model + sha256_of_file(file.projector)));
}

}  // namespace

const std::map<std::string, Recipe>& canary_recipes() {
  static const std::map<std::string, Recipe> recipes = [] {
    std::map<std::string, Recipe> all = read_recipes(document().at("recipes"));
    Recipe with_experts = all.at("mixtral-q4_0");
    with_experts.format = "F16";
    for (const std::string format : document().at("formats")) {
      all["dense-" + lower_case(format)].format = format;
      with_experts.expert_format = format;
      all["experts-" + lower_case(format)] = with_experts;
    }
    return all;
  }();
  return recipes;
}

const std::map<std::string, Recipe>& speed_recipes() {
  static const std::map<std::string, Recipe> recipes = read_recipes(document().at("speed"));
  return recipes;
}

const Recipe& recipe_named(const std::string& name) {
  return (speed_recipes().contains(name) ? speed_recipes() : canary_recipes()).at(name);
}

CanaryFile cached_canary(const std::string& name, uint64_t seed, const Cache& cache) {
  const Recipe& recipe = recipe_named(name);
  const std::string key = sha256(bytes_of(json::array({writer_version, recipe, seed}).dump())).substr(0, 16);
  CanaryFile file{cache.canaries() / key / (name + ".gguf")};
  file.projector = projector_beside(file.path, recipe);
  const fs::path record = cache.canaries() / key / (name + ".sha256");
  const auto is_cached = [&] {
    file.sha256 = read_tail(record, sha256_digits);
    return fs::is_regular_file(file.path) &&
           (file.projector.empty() || fs::is_regular_file(file.projector)) && digest_of(file) == file.sha256;
  };
  if (is_cached()) {
    return file;
  }
  try {
    write_canary(recipe, seed, file.path);
    file.sha256 = digest_of(file);
    write_file(record, bytes_of(file.sha256));
  } catch (const Error& error) {
    // Windows won't replace the file if another run wrote it first, and has it open.
    if (error.kind() != Error::Kind::trouble || !is_cached()) {
      throw;
    }
  }
  return file;
}

}  // namespace gfxcheck
