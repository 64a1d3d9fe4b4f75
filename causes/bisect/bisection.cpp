#include "causes/bisect/bisection.hpp"

#include <nlohmann/json.hpp>

#include "causes/bisect/stage.hpp"
#include "host/backend.hpp"
#include "report/report_folder.hpp"
#include "support/file_lock.hpp"
#include "support/sha256.hpp"

namespace gfxcheck {
namespace {

using namespace bisect;

void require_sense(const BisectRequest& request, const CheckRequest& check) {
  const bool has_history = !request.releases.empty() || !request.repository.empty();
  if (std::ranges::count(
          std::array{request.builds.empty(), request.drivers.empty(), request.rocms.empty(), !has_history},
          false) != 1) {
    throw bad_input(
        "bisect searches one thing. Give --builds, --drivers or --rocms, or --releases, --repo or both.");
  }
  if (request.good.empty() == has_history || request.bad.empty() == has_history) {
    throw bad_input(
        "--releases and --repo need both --good and --bad, and a list needs neither. See gfxcheck bisect "
        "--help.");
  }
  if (!check.server.empty() ||
      ((has_history || !request.builds.empty()) && check.engine != builtin_engine_name)) {
    throw bad_input(
        "bisect starts each engine itself. Leave out --server, and give --engine only with --drivers or "
        "--rocms.");
  }
}

// The digest covers all that decides what a run shows. Stored searches are found by it, so a new option may
// join the list only when it is given.
std::string digest_of(const BisectRequest& request, const CheckRequest& check) {
  const Runtime& runtime = check.runtime;
  Json all = Json::array({request.builds,
                          request.drivers,
                          request.rocms,
                          request.releases,
                          request.repository,
                          request.good,
                          request.bad,
                          request.asset,
                          request.build_command,
                          request.cmake_options,
                          request.build_folder,
                          request.fault,
                          request.finds_fix,
                          check.engine,
                          check.engine_flags,
                          check.devices,
                          runtime.vulkan_driver.value_or("").string(),
                          runtime.rocm.value_or("").string(),
                          runtime.variables,
                          check.allow_software,
                          check.models,
                          check.suite,
                          check.only,
                          check.seed,
                          check.reference,
                          check.goldens,
                          check.policy});
  if (!runtime.wrapper.empty()) {
    all.push_back(runtime.wrapper);
  }
  return sha256(bytes_of(json_text(all)));
}

std::string backend_wanted(const CheckRequest& check) {
  if (!check.devices.empty()) {
    return backend::of_device(check.devices.front());
  }
  return check.runtime.rocm ? backend::rocm : backend::vulkan;
}

}  // namespace

fs::path usual_bisection_folder(const fs::path& parent, const BisectRequest& request,
                                const CheckRequest& check) {
  return parent / ("bisect-" + digest_of(request, check).substr(0, 8));
}

Bisection run_bisection(const BisectRequest& request, const CheckRequest& check, const fs::path& folder,
                        Progress& progress) {
  require_sense(request, check);
  // Two searches would check out their commits over each other.
  const FileLock lock(folder / ".lock");
  if (!lock.try_take()) {
    progress.note(fmt::format("Waiting for another gfxcheck that is bisecting in {}.", folder.string()));
    lock.take();
  }
  State state = State::load(folder, digest_of(request, check));
  if (state.target) {
    progress.note(fmt::format("Going on with the search in {}.", folder.string()));
  }
  Bisection bisection{{.finds_fix = request.finds_fix, .folder = folder}};
  const auto search = [&](const std::string& name, SearchRange range) {
    Stage(name, std::move(range), request, check, state, folder, progress).run(bisection);
    bisection.tried.insert(bisection.tried.end(), state.stages[name].begin(), state.stages[name].end());
  };
  Ends ends = request.finds_fix ? Ends{request.bad, request.good} : Ends{request.good, request.bad};
  const std::string backend = backend_wanted(check);
  // Before any release is fetched, so that a mistake shows at once.
  const bool compiles =
      !request.repository.empty() && !range_of_commits(request, ends, backend, folder).candidates.empty();
  if (request.good.empty()) {
    search("list", range_of_list(request, check.runtime));
  } else if (!request.releases.empty()) {
    search("releases", range_of_releases(request, ends, backend));
    ends = {bisection.before.name, bisection.suspects.back().name};
  }
  if (compiles) {
    SearchRange commits = range_of_commits(request, ends, backend, folder);
    if (request.releases.empty() || commits.candidates.size() > 2) {
      const double so_far = request.releases.empty() ? 1 : bisection.confidence;
      search("commits", std::move(commits));
      bisection.confidence = std::min(bisection.confidence, so_far);
    } else {
      for (const auto& [release, commit] : {std::pair(&bisection.before, commits.candidates.front()),
                                            {&bisection.suspects.back(), commits.candidates.back()}}) {
        release->name = commit.name;
        release->subject = commit.subject;
      }
    }
  }
  bisection.case_id = state.target->case_id;
  bisection.fault = state.target->fault;
  bisection.fault_class = bisection.fault.kind;
  bisection.builds = state.builds;
  state.finished = true;
  state.save(folder);
  write_file(folder / bisection_result_file, bytes_of(to_json(bisection)));
  return bisection;
}

}  // namespace gfxcheck
