#include <algorithm>

#include <re2/re2.h>

#include "engine/factory.hpp"
#include "host/backend.hpp"
#include "host/gfx_target.hpp"
#include "host/packages.hpp"
#include "matrix/archives.hpp"
#include "report/expectation.hpp"
#include "support/calendar.hpp"
#include "support/config_value.hpp"
#include "support/http.hpp"
#include "support/text.hpp"
#include "support/text_input.hpp"
#include "validation/check_setup.hpp"
#include "validation/suite.hpp"

namespace gfxcheck {
namespace {

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

template <class T>
Words names_of(const std::vector<T>& entries) {
  Words names;
  std::ranges::transform(entries, std::back_inserter(names), &T::name);
  return names;
}

// Gives a refusal from elsewhere its place in the file.
template <class Work>
auto at(const ConfigValue& setting, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::bad_input) {
      throw setting.mistake(error.what());
    }
    throw;
  }
}

Words backends_named_in(const std::string& file_name) {
  Words found;
  for (const auto& [name, words] :
       {std::pair(backend::vulkan, "vulkan"), {backend::rocm, "rocm|hip"}, {backend::cuda, "cuda"}}) {
    if (RE2::PartialMatch(file_name, fmt::format("(?i)(?:^|[^a-z])(?:{})(?:[^a-z]|$)", words))) {
      found.emplace_back(name);
    }
  }
  return found;
}

Expectation expectation_in(const ConfigValue& rule) {
  const ConfigValue builds = rule["builds"].with_keys({"from", "to"});
  Expectation known{rule["case"].text("*"),
                    rule["class"].words(),
                    rule["reason"].text(),
                    rule["expires"].text(),
                    builds["from"].exists() ? builds["from"].word() : "",
                    builds["to"].exists() ? builds["to"].word() : ""};
  std::ranges::transform(known.kinds, known.kinds.begin(), lower_case);
  if (known.kinds.empty() || known.reason.empty()) {
    throw rule.mistake(R"(a known failure has a class and a reason. Give both "class" and "reason".)");
  }
  if (!known.expires.empty() && !is_date(known.expires)) {
    throw rule["expires"].mistake("this is no date. Write it as 2027-01-31.");
  }
  for (const char* end : {"from", "to"}) {
    if (builds[end].exists() && numbers_in(builds[end].word()).empty()) {
      throw builds[end].mistake(
          "this has no number, so it has no place among builds. Write a tag, such as b9222.");
    }
  }
  if (!known.last_build.empty() && numbers_in(known.first_build) > numbers_in(known.last_build)) {
    throw builds.mistake(R"("from" is newer than "to". Swap them.)");
  }
  return known;
}

class Reader {
public:
  Reader(const std::string& text, const fs::path& file)
      : root_(ConfigValue::parse(text, file.string())), matrix_{.file = fs::absolute(file)} {}

  Matrix read() && {
    if (root_["format"].positive_number(0) != 1) {
      throw root_["format"].mistake(
          "this gfxcheck reads format 1. Write \"format\": 1, or get a newer gfxcheck.");
    }
    root_.with_keys({"$schema", "format", "suite", "only", "timeout", "policy", "max_age_days", "evidence",
                     "families", "engines", "targets", "drivers", "rocm", "models", "exclude", "expect",
                     "require", "runners"});
    matrix_.suite = root_["suite"].choice(suite_names(), CheckRequest().suite);
    matrix_.only = root_["only"].words();
    if (root_["only"].exists() && matrix_.only.empty()) {
      throw root_["only"].mistake("this would run no case. Leave it out to run the whole suite.");
    }
    matrix_.timeout = root_["timeout"].positive_number(CheckRequest().timeout);
    matrix_.policy = path_in(root_["policy"]);
    matrix_.max_age_days = root_["max_age_days"].positive_number(0);
    matrix_.needs_strong_evidence = asks_for_strict_evidence();
    read_targets();
    read_axis("engines", matrix_.engines, &Reader::engine_of);
    read_axis("drivers", matrix_.drivers, &Reader::driver_of);
    read_axis("rocm", matrix_.rocms, &Reader::rocm_of);
    read_axis("models", matrix_.models, &Reader::model_of);
    if (matrix_.engines.empty() || matrix_.targets.empty()) {
      throw root_[matrix_.engines.empty() ? "engines" : "targets"].mistake(
          "there are none. Name at least one.");
    }
    read_rules();
    read_runners(root_["runners"].with_keys({"github", "slurm"}));
    return std::move(matrix_);
  }

private:
  template <class T>
  void read_axis(const char* key, std::vector<T>& entries, T (Reader::*read_one)(const ConfigValue&) const) {
    for (const ConfigValue& setting : root_[key].entries()) {
      entries.push_back((this->*read_one)(setting));
    }
  }

  std::string path_in(const ConfigValue& setting) const {
    const std::string text = setting.text();
    const std::optional<fs::path> home = text.starts_with("~/") ? home_folder() : std::nullopt;
    if (is_url(text)) {
      throw setting.mistake("this is a URL, where a path belongs. Download it, or give it as \"url\".");
    }
    return text.empty() ? "" : (home ? *home / text.substr(2) : matrix_.file.parent_path() / text).string();
  }

  std::string source_in(const ConfigValue& setting) const {
    const std::string url = setting["url"].text();
    if (!url.empty() && (!is_url(url) || setting["path"].exists() || !setting["sha256"].exists())) {
      throw setting["url"].mistake(
          "this must start with https:// or http://, and have a \"sha256\" and no \"path\". Correct it.");
    }
    const std::string text =
        Source{url.empty() ? path_in(setting["path"]) : url, setting["sha256"].text()}.text();
    if (setting["sha256"].exists() &&
        at(setting["sha256"], [&] { return Source::parse(text); }).place.empty()) {
      throw setting["sha256"].mistake("this is the digest of nothing. Give a \"path\" or \"url\" with it.");
    }
    return Source::parse(text).text();
  }

  Words wrapper_in(const ConfigValue& setting) const {
    Words words = setting.words();
    if (words.size() == 1 && contains(words.front(), " ") &&
        !fs::exists(matrix_.file.parent_path() / words.front())) {
      throw setting.mistake(
          R"(no shell splits this. Write a list, such as ["podman", "run", "--rm", "IMAGE"].)");
    }
    return words;
  }

  AxisEntry entry_of(const ConfigValue& setting, const Words& own_keys) const {
    setting.with_keys(joined(own_keys, {"device", "env", "flags", "labels", "wrapper"}));
    AxisEntry entry{setting.key(),
                    split(join(setting["device"].words(), ","), ", "),
                    {},
                    setting["flags"].words(),
                    setting["labels"].words()};
    at(setting["device"], [&] { require_well_formed({entry.devices}); });
    if (entry.flags.size() == 1 && entry.flags.front().starts_with('-') &&
        contains(entry.flags.front(), " ")) {
      throw setting["flags"].mistake(R"(no shell splits these. Write a list, such as ["-fa", "on"].)");
    }
    entry.wrapper = wrapper_in(setting["wrapper"]);
    for (const ConfigValue& variable : setting["env"].entries()) {
      if (contains(variable.key(), "=")) {
        throw variable.mistake(R"(a variable's name can't have "=" in it. Write "NAME": "VALUE".)");
      }
      entry.variables[variable.key()] = variable.word();
    }
    entry.targets = targets_in(setting["targets"]);
    return entry;
  }

  Words members_of(const std::string& word) const {
    if (!is_gpu_target(lower_case(word)) && !families_.contains(word)) {
      return {lower_case(word)};
    }
    Words members;
    for (const GfxTarget& target : expand_targets({word}, families_)) {
      if (target.text() != target.processor) {
        throw bad_input("a matrix's targets have no features. Write {}, and set HSA_XNACK in its \"env\".",
                        target.processor);
      }
      members.push_back(target.processor);
    }
    return members;
  }

  // A target's own entry wins over its family's.
  void read_targets() {
    std::set<std::string> family_names;
    for (const ConfigValue& family : root_["families"].entries()) {
      if (!family_names.insert(lower_case(family.key())).second) {
        throw family.mistake("this family is named twice, since letter case does not count. Keep one.");
      }
      families_[family.key()] = family.words();
      if (at(family, [&] { return members_of(family.key()); }).empty()) {
        throw family.mistake("this family is empty. Give it members.");
      }
    }
    std::vector<ConfigValue> settings = root_["targets"].entries();
    std::set<std::string> own;
    std::ranges::transform(settings, std::inserter(own, own.end()),
                           [](const ConfigValue& setting) { return lower_case(setting.key()); });
    for (const ConfigValue& setting : settings) {
      TargetEntry target{entry_of(setting, {"hardware", "emulated"}), setting["hardware"].flag(true),
                         setting["emulated"].flag(false)};
      for (const std::string& member : at(setting, [&] { return members_of(setting.key()); })) {
        if (own.contains(member) && member != lower_case(setting.key())) {
          continue;
        }
        if (std::ranges::count(matrix_.targets, member, &AxisEntry::name) != 0) {
          throw setting.mistake(fmt::format("{} is named twice. Give it one entry of its own.", member));
        }
        target.name = member;
        target.devices = member == cpu_target ? Words{backend::cpu} : target.devices;
        matrix_.targets.push_back(target);
      }
    }
    name_families_of_targets();
  }

  // A family that the file names leaves no other choice, so another archive never stands in for a missing
  // one.
  void name_families_of_targets() {
    for (const char* list : {"targets", "families"}) {
      std::map<std::string, Words> families_of;
      for (const ConfigValue& family : root_[list].entries()) {
        for (const std::string& member : members_of(family.key())) {
          if (member != lower_case(family.key())) {
            families_of[member].push_back(family.key());
          }
        }
      }
      for (TargetEntry& target : matrix_.targets) {
        target.families = target.families.empty() ? families_of[target.name] : target.families;
      }
    }
    for (TargetEntry& target : matrix_.targets) {
      if (target.families.empty()) {
        target.families = {target.name};
        if (is_gpu_target(target.name)) {
          target.families.push_back(target.name.substr(0, target.name.size() - 1) + "X");
        }
      }
    }
  }

  bool asks_for_strict_evidence() const {
    const ConfigValue evidence = root_["evidence"];
    if (evidence.exists() && evidence.text() != "strict" && evidence.text() != "normal") {
      throw evidence.mistake(R"("evidence" must be "normal" or "strict".)");
    }
    return evidence.text() == "strict";
  }

  EngineEntry engine_of(const ConfigValue& setting) const {
    EngineEntry engine{entry_of(setting, {"path", "url", "sha256", "release", "asset", "builtin", "backend",
                                          "targets", "bisect"}),
                       source_in(setting)};
    engine.release = setting["release"].text();
    engine.asset = setting["asset"].text();
    const bool is_builtin = setting["builtin"].flag(false);
    if (std::ranges::count(std::array{is_builtin, !engine.release.empty(), !engine.source.empty()}, true) !=
        1) {
      throw setting.mistake(R"(an engine has one source. Give "path", "url", "release" or "builtin": true.)");
    }
    if (is_builtin || setting["path"].text() == builtin_engine_name) {
      engine.source = builtin_engine_name;
    }
    read_archive_folder(setting, engine);
    engine.backends = backends_of(engine, setting["backend"]);
    const ConfigValue history = setting["bisect"].with_keys({"builds", "repo", "build", "cmake"});
    engine.history = {path_in(history["builds"]), path_in(history["repo"]), history["build"].text(),
                      history["cmake"].words()};
    return engine;
  }

  static void read_archive_folder(const ConfigValue& setting, EngineEntry& engine) {
    static const RE2 unknown_placeholder(R"(\{\w*\})");
    const char* key = "asset";
    if (const fs::path path = engine.source;
        engine.asset.empty() && setting["path"].exists() &&
        RE2::PartialMatch(path.filename().string(), R"(\{(?:family|target)\})")) {
      engine.asset = path.filename().string();
      engine.source = path.parent_path().string();
      key = "path";
    }
    if (RE2::PartialMatch(replace_all(replace_all(engine.asset, "{family}", ""), "{target}", ""),
                          unknown_placeholder)) {
      throw setting[key].mistake("this has a placeholder that nothing fills. Use {family} or {target}.");
    }
    if (setting["path"].exists()) {
      use_path(engine, engine.source);
    } else if (engine.has_archive_for_each_family() && engine.release.empty()) {
      throw setting["asset"].mistake(
          R"(one archive can't stand for several. Give a "release", or a folder as "path".)");
    }
  }

  Words backends_of(const EngineEntry& engine, const ConfigValue& given) const {
    if (given.exists()) {
      return {given.choice({backend::vulkan, backend::rocm, backend::cuda})};
    }
    if (!engine.devices.empty()) {
      return {backend::of_device(engine.devices.front())};
    }
    if (!capabilities_of(engine.source).has_own_files) {
      return {};
    }
    const fs::path place = Source::parse(engine.source).place;
    Words found = backends_of_engine(place.string());
    found = found.empty() ? backends_named_in(place.filename().string() + engine.asset) : found;
    if (found.empty() && !root_["drivers"].entries().empty() && !root_["rocm"].entries().empty()) {
      throw given.mistake(
          R"(neither its files nor its name tell its back end. Give "backend": "vulkan" or "rocm".)");
    }
    return found;
  }

  RuntimeEntry runtime_of(const ConfigValue& setting, const char* key) const {
    RuntimeEntry runtime{entry_of(setting, {key, "version", "targets"}), setting[key].text(),
                         path_in(setting[key]), setting["version"].text()};
    if (runtime.version.empty() && RE2::FullMatch(runtime.name, R"(\d+(?:\.\d+)+)")) {
      runtime.version = runtime.name;
    }
    return runtime;
  }

  RuntimeEntry driver_of(const ConfigValue& setting) const { return runtime_of(setting, "icd"); }
  RuntimeEntry rocm_of(const ConfigValue& setting) const { return runtime_of(setting, "path"); }

  ModelEntry model_of(const ConfigValue& setting) const {
    ModelEntry model{
        entry_of(setting, {"path", "url", "sha256", "golden", "reference", "canaries", "targets"}),
        source_in(setting), path_in(setting["golden"]), path_in(setting["reference"]),
        setting["canaries"].flag(true)};
    if (model.source.empty() && !model.with_canaries) {
      throw setting.mistake(R"(this would check nothing. Give it a "path" or "url".)");
    }
    return model;
  }

  // A name that matches nothing is a mistake, which could switch a rule off unnoticed.
  static std::set<std::string> names_in(const ConfigValue& setting, const Words& known,
                                        const std::function<Words(const std::string&)>& meanings) {
    std::set<std::string> names;
    for (const std::string& word : setting.words()) {
      Words matched = known;
      const Words globs = std::ranges::count(known, word) != 0 ? Words() : meanings(word);
      std::erase_if(matched, [&](const std::string& name) {
        return name != word &&
               std::ranges::none_of(globs, [&](const std::string& glob) { return matches_glob(glob, name); });
      });
      if (matched.empty()) {
        throw setting.unknown("entry", word, known);
      }
      names.insert(matched.begin(), matched.end());
    }
    if (setting.exists() && names.empty()) {
      throw setting.mistake("this names nothing. Name an entry, or leave it out.");
    }
    return names;
  }

  std::set<std::string> targets_in(const ConfigValue& setting) const {
    return names_in(setting, names_of(matrix_.targets), [&](const std::string& word) {
      try {
        return members_of(word);
      } catch (const Error&) {
        return Words{lower_case(word)};
      }
    });
  }

  Selector selector_of(const ConfigValue& rule, const Words& own_keys) const {
    rule.with_keys(joined(own_keys, {"engine", "target", "driver", "rocm", "model", "reason"}));
    const auto as_glob = [](const std::string& word) { return Words{word}; };
    return {names_in(rule["engine"], names_of(matrix_.engines), as_glob),
            targets_in(rule["target"]),
            names_in(rule["driver"], names_of(matrix_.drivers), as_glob),
            names_in(rule["rocm"], names_of(matrix_.rocms), as_glob),
            names_in(rule["model"], names_of(matrix_.models), as_glob),
            rule.mistake("").what()};
  }

  void read_rules() {
    for (const ConfigValue& rule : root_["exclude"].items()) {
      matrix_.exclusions.push_back(selector_of(rule, {}));
    }
    for (const ConfigValue& rule : root_["expect"].items()) {
      const Selector selector = selector_of(rule, {"case", "class", "builds", "expires"});
      matrix_.expectations.emplace_back(selector, expectation_in(rule));
    }
    for (const ConfigValue& rule : root_["require"].items()) {
      matrix_.requirements.emplace_back(selector_of(rule, {"suite"}),
                                        rule["suite"].choice(suite_names(), matrix_.suite));
    }
    if (root_["require"].exists() && matrix_.requirements.empty()) {
      throw root_["require"].mistake("this would let any build through. Leave it out to require every cell.");
    }
  }

  void read_runners(const ConfigValue& runners) {
    const auto words_or = [](const ConfigValue& setting, const Words& fallback) {
      return setting.exists() ? setting.words() : fallback;
    };
    const ConfigValue github = runners["github"].with_keys({"labels", "no_gpu_labels"});
    matrix_.gpu_labels = words_or(github["labels"], {"self-hosted", "{target}"});
    matrix_.no_gpu_labels = words_or(github["no_gpu_labels"], {"ubuntu-latest"});
    const ConfigValue slurm = runners["slurm"].with_keys({"options", "gpu_options"});
    matrix_.slurm_options = slurm["options"].words();
    matrix_.slurm_gpu_options = words_or(slurm["gpu_options"], {"--constraint={target}", "--gres=gpu:1"});
  }

  ConfigValue root_;
  Matrix matrix_;
  Families families_;
};

}  // namespace

Matrix Matrix::load(const fs::path& file) {
  constexpr size_t largest = 1 << 20;
  return parse(read_text(file, largest), file);
}

Matrix Matrix::parse(const std::string& text, const fs::path& file) {
  return Reader(text, file).read();
}

}  // namespace gfxcheck
