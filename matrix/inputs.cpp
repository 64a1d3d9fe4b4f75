#include "matrix/inputs.hpp"

#include <algorithm>

#include "engine/factory.hpp"
#include "host/backend.hpp"
#include "host/github_releases.hpp"
#include "host/packages.hpp"
#include "support/http.hpp"
#include "support/sha256.hpp"
#include "support/text.hpp"
#include "support/text_input.hpp"
#include "validation/checked_model.hpp"

namespace gfxcheck {
namespace {

// A finished release is never passed over, since a pass would then be for another build than the latest.
Release latest_release(EngineEntry& engine) {
  const std::vector<Release> releases = newest_releases(engine.release);
  const auto with_file = std::ranges::find_if(
      releases, [&](const Release& release) { return release.source_matching(engine.asset).has_value(); });
  if (with_file == releases.end()) {
    throw bad_input("{} has no recent release with a file like {}. Check the engine's \"asset\".",
                    engine.release, engine.asset);
  }
  const auto finished = std::ranges::find(releases.begin(), with_file, false, &Release::may_get_more_files);
  if (finished != with_file) {
    throw bad_input(
        "the release {} of {} has no file like {}. To test the newest release that has one, add --pin {}.",
        finished->tag, engine.release, engine.asset, shell_quote(engine.name + "=" + with_file->tag));
  }
  if (with_file != releases.begin()) {
    engine.notice = fmt::format("The release {} of {} is still being uploaded, so the engine {} is {}.",
                                releases.front().tag, engine.release, engine.name, with_file->tag);
  }
  return *with_file;
}

}  // namespace

void pin_engine(EngineEntry& engine, const std::string& pin) {
  if (engine.release.empty()) {
    engine.source = is_url(pin) ? pin : fs::absolute(pin).string();
  } else {
    engine.tag = pin;
  }
}

void find_release(EngineEntry& engine) {
  if (engine.release.empty() || !engine.source.empty()) {
    return;
  }
  if (engine.asset.empty()) {
    engine.asset = usual_asset_glob(engine.backends.empty() ? backend::vulkan : engine.backends.front());
  }
  try {
    const Release release =
        engine.tag.empty() ? latest_release(engine) : find_tagged_release(engine.release, engine.tag);
    const std::optional<std::string> source = release.source_matching(engine.asset);
    if (!source) {
      throw bad_input("{} has no release {} with a file like {}. Check the engine's \"asset\".",
                      engine.release, release.tag, engine.asset);
    }
    engine.source = *source;
    engine.tag = release.tag;
  } catch (const Error& error) {
    engine.problem = message_unless_interrupted(error);
  }
}

const std::string& Inputs::remembered(const std::string& key, const std::function<std::string()>& work) {
  auto known = digests_.find(key);
  if (known == digests_.end()) {
    try {
      known = digests_.emplace(key, work()).first;
    } catch (const Error& error) {
      known = digests_.emplace(key, error).first;
    }
  }
  if (const auto* error = std::get_if<Error>(&known->second)) {
    throw Error(*error);
  }
  return std::get<std::string>(known->second);
}

CellRecord Inputs::record_for(const Cell& cell) {
  const EngineEntry& engine = *cell.engine;
  if (!engine.problem.empty()) {
    throw trouble("{}", engine.problem);
  }
  const auto digest_of_source = [&](const std::string& source) {
    return remembered("build " + source, [&] { return digest_of_engine(source, cache_); });
  };
  CellRecord record{.names = cell.names,
                    .build_sha256 = digest_of_source(engine.source),
                    .expectations = cell.expectations()};
  Facts& setup = record.setup;
  if (const std::string& policy = cell.matrix->policy; !policy.empty()) {
    setup["policy"] = remembered("policy", [&] {
      // Git may check it out with either line ending.
      return sha256(bytes_of(replace_all(read_text(policy, size_t{1} << 20U), "\r", "")));
    });
  }
  if (cell.is_audit()) {
    return record;
  }
  const AxisEntry merged = cell.merged();
  setup.insert({{"backend", cell.backend},
                {"device", join(merged.devices, ",")},
                {"flags", shell_command(merged.flags)}});
  for (const auto& [name, value] : merged.variables) {
    setup["env " + name] = shell_quote(value);
  }
  for (const auto& [axis, runtime] :
       {std::pair<std::string, const RuntimeEntry*>("driver", cell.driver), {"rocm", cell.rocm}}) {
    if (runtime != nullptr) {
      setup.insert({{axis + " path", runtime->place}, {axis + " version", runtime->version}});
    }
  }
  if (cell.model != nullptr && !cell.model->source.empty()) {
    const Source model = Source::parse(cell.model->source);
    setup["model"] = !model.sha256.empty() ? model.sha256 : remembered("model " + model.place, [&] {
      return CheckedModel::of_user(model.place, cache_).sha256;
    });
    setup["canaries"] = cell.model->with_canaries ? "" : "left out";
    for (const auto& [name, source] :
         {std::pair("golden", cell.model->golden), {"reference", cell.model->reference}}) {
      setup[name] = source.empty() ? "" : digest_of_source(source);
    }
  }
  std::erase_if(setup, [](const auto& fact) { return fact.second.empty(); });
  return record;
}

}  // namespace gfxcheck
