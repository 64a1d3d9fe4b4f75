#include "matrix/inputs.hpp"

#include <algorithm>
#include <ranges>

#include "engine/factory.hpp"
#include "host/packages.hpp"
#include "support/http.hpp"
#include "support/sha256.hpp"
#include "support/text.hpp"
#include "support/text_input.hpp"
#include "validation/checked_model.hpp"

namespace gfxcheck {

bool lacks_published_digest(const Cell& cell) {
  const TargetBuild build = cell.build();
  return !build.archive.empty() && is_url(build.source) && Source::parse(build.source).sha256.empty();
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

const std::string& Inputs::digest_of_source(const std::string& source) {
  return remembered("build " + source, [&] { return digest_of_engine(source, cache_); });
}

CellRecord Inputs::record_for(const Cell& cell) {
  const TargetBuild build = cell.build();
  if (!build.problem.empty()) {
    throw trouble("{}", build.problem);
  }
  return record_with(cell, digest_of_source(build.source));
}

CellRecord Inputs::record_for(const Cell& cell, std::span<const RunSummary* const> runs) {
  if (!lacks_published_digest(cell)) {
    return record_for(cell);
  }
  const std::string source = cell.build().source;
  for (const RunSummary* run : runs | std::views::reverse) {
    if (const auto used = run->sources().find("build"); !run->community && !run->cell->build_sha256.empty() &&
                                                        used != run->sources().end() &&
                                                        used->second == source) {
      return record_with(cell, run->cell->build_sha256);
    }
  }
  return record_with(cell, "this upload");
}

CellRecord Inputs::record_with(const Cell& cell, const std::string& build_sha256) {
  CellRecord record{.names = cell.names, .build_sha256 = build_sha256, .expectations = cell.expectations()};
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
                {"flags", shell_command(merged.flags)},
                {"wrapper", shell_command(merged.wrapper)},
                {only_setting, shell_command(cell.case_globs())}});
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
