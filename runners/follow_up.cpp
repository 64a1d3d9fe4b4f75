#include "runners/follow_up.hpp"

#include <algorithm>

#include "host/packages.hpp"
#include "matrix/cell_identity.hpp"
#include "matrix/matrix_json.hpp"
#include "report/expectation.hpp"
#include "report/json_values.hpp"
#include "report/report_json.hpp"
#include "support/calendar.hpp"
#include "support/http.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

std::string source_of(const RunSummary& run, const std::string& name) {
  return run.sources().contains(name) ? run.sources().at(name) : "";
}

// An archive that has since been overwritten may still be in the cache.
std::string build_of(const RunSummary& run) {
  const Cache cache = Cache::of_user();
  std::string source = source_of(run, "build");
  const Source parts = Source::parse(source);
  const bool is_there = is_url(source) || !capabilities_of(source).has_own_files || fs::exists(parts.place);
  if (is_there && digest_of_engine(is_url(source) ? source : parts.place, cache) == run.fact("build")) {
    return source;
  }
  if (!parts.sha256.empty() && fs::is_directory(cache.unpacked() / parts.sha256)) {
    return (cache.unpacked() / parts.sha256).string();
  }
  throw trouble(
      "the build of {} is no longer at {}. Keep each night's build, or give the engine a \"bisect\".",
      run.started, parts.place);
}

// Those of a folder whose names lie between the two ends'.
Words builds_between(const std::string& good, const std::string& bad, const std::string& folder) {
  const auto name = [](const std::string& source) {
    return fs::path(Source::parse(source).place).filename().string();
  };
  Words builds;
  for (const fs::path& entry : folder.empty() ? std::vector<fs::path>() : list_folder(folder)) {
    if (is_naturally_before(name(good), name(entry.string())) &&
        is_naturally_before(name(entry.string()), name(bad))) {
      builds.push_back(entry.string());
    }
  }
  std::ranges::sort(builds, is_naturally_before);
  builds.insert(builds.begin(), good);
  builds.push_back(bad);
  return builds;
}

BisectRequest search_of_builds(const EngineEntry& engine, const RunSummary& good, const RunSummary& bad) {
  const auto has_moved = [&](const std::string& name) {
    return good.sources().contains(name) && bad.sources().contains(name) &&
           good.sources().at(name) != bad.sources().at(name);
  };
  const bool by_release = has_moved("tag") && source_of(good, "release") == engine.release;
  if (!by_release && (!has_moved("commit") || engine.history.repository.empty())) {
    return {.builds = builds_between(build_of(good), build_of(bad), engine.history.builds)};
  }
  const char* end = by_release ? "tag" : "commit";
  return {.releases = by_release ? engine.release : "",
          .repository = engine.history.repository,
          .good = source_of(good, end),
          .bad = source_of(bad, end),
          .asset = engine.has_archive_for_each_family() ? source_of(bad, "asset") : engine.asset,
          .build_command = engine.history.build_command,
          .cmake_options = engine.history.cmake_options};
}

BisectRequest search_for(const CellNews& news, CheckRequest& check) {
  const RunSummary& good = *news.history.last_pass;
  const RunSummary& bad = news.history.latest;
  if (good.fact("build") != bad.fact("build") && capabilities_of(source_of(bad, "build")).has_own_files) {
    check.engine = builtin_engine_name;
    return search_of_builds(*news.cell.engine, good, bad);
  }
  for (const std::string axis : {"driver", "rocm"}) {
    const Words ends{source_of(good, axis), source_of(bad, axis)};
    if (!ends[0].empty() && !ends[1].empty() && ends[0] != ends[1]) {
      return axis == "driver" ? BisectRequest{.drivers = ends} : BisectRequest{.rocms = ends};
    }
  }
  throw trouble(
      "what changed is not a build, or a driver or ROCm at another path. Undo each change by hand.");
}

fs::path bisection_folder(const fs::path& report) {
  return report.parent_path() / "bisect";
}

// A search lies beside the first report of the failure that it was for. An older failure's search must not
// pass for a new one's.
std::optional<BisectionRecord> stored_bisection(const CellHistory& history) {
  for (const CaseChange& change : history.cases) {
    const fs::path result = bisection_folder(change.first_report) / bisection_result_file;
    if (change.kind != history.cases.front().kind || change.kind > CaseChange::Kind::old_failure ||
        !fs::exists(result)) {
      continue;
    }
    try {
      return load_bisection(result);
    } catch (const Error& error) {
      // The history is still worth telling without it.
      message_unless_interrupted(error);
    }
  }
  return std::nullopt;
}

Bisection bisect_one(const CellNews& news, Progress& progress) {
  const RunSummary& bad = news.history.latest;
  CheckRequest check = request_for(news.cell, bad.suite);
  check.engine = build_of(bad);
  {
    CheckSetup setup(check, progress);
    setup.use_devices(check.devices = devices_for(news.cell, "", setup.engine().info(), setup.start().host));
    if (const Words reasons = disprove_identity(news.cell, setup); !reasons.empty()) {
      throw trouble("{} Bisect on a machine that can run the cell.", join(reasons, " "));
    }
  }
  BisectRequest request = search_for(news, check);
  request.fault = news.to_bisect->classes.front();
  const std::string& id = news.to_bisect->id;
  if (!id.starts_with(engine_cases + std::string("/")) && !id.ends_with(screening_scenario)) {
    check.only = {id};
  }
  return run_bisection(request, check, bisection_folder(bad.path), progress);
}

Json cell_news_json(const CellNews& news) {
  Json fields = history_json(news.history);
  fields["bisection"] = news.bisection ? Json::parse(to_json(*news.bisection)) : Json();
  fields["bisection_problem"] = text_or_null(news.problem);
  return fields;
}

}  // namespace

void News::add(const Cell& cell, std::span<const RunSummary* const> runs) {
  std::vector<const RunSummary*> in_history;
  std::ranges::copy_if(runs, std::back_inserter(in_history),
                       [](const RunSummary* run) { return belongs_in_history(*run); });
  if (in_history.empty()) {
    return;
  }
  CellNews& added = cells.emplace_back(CellNews{cell, history_of(in_history)});
  const auto fresh = std::ranges::find_if(added.history.cases, [&](const CaseChange& change) {
    return change.kind == CaseChange::Kind::new_failure && !change.failure.classes.empty() &&
           !is_expected(change.failure, expectations_for(added.history.latest, cell.expectations()),
                        timestamp());
  });
  if (fresh != added.history.cases.end() && added.history.last_pass && !cell.is_audit()) {
    added.to_bisect = fresh->failure;
  }
  added.bisection = stored_bisection(added.history);
}

void bisect_new_failures(News& news, Progress& progress) {
  for (CellNews& each : news.cells) {
    if (!each.to_bisect) {
      continue;
    }
    progress.note(fmt::format("{}: bisecting {}.", each.cell.names.id, each.to_bisect->id));
    try {
      each.bisection = bisect_one(each, progress);
    } catch (const Error& error) {
      each.problem = message_unless_interrupted(error);
    }
  }
}

Json news_json(const News& news) {
  return list_of(news.cells, cell_news_json);
}

}  // namespace gfxcheck
