#include "runners/cells/cell_runner.hpp"

#include <algorithm>

#include "engine/builtin/builtin_engine.hpp"
#include "host/packages.hpp"
#include "matrix/inputs.hpp"
#include "matrix/proof.hpp"
#include "runners/bisect/lineup.hpp"
#include "support/calendar.hpp"
#include "support/http.hpp"
#include "support/text.hpp"
#include "validation/audit/package.hpp"
#include "validation/identity.hpp"
#include "validation/json_values.hpp"
#include "validation/report_folder.hpp"

namespace gfxcheck {
namespace {

// Links are followed, since tomorrow they may lead to another build.
Facts sources_of(const Cell& cell, const CellRecord& record) {
  const EngineEntry& engine = *cell.engine;
  Source build = Source::parse(engine.source);
  if (!is_url(build.place) && engine.source != builtin_engine_name) {
    build = {fs::canonical(build.place).string(),
             fs::is_directory(build.place) || find_server(build.place) ? "" : record.build_sha256};
  }
  Facts sources{{"build", build.text()}, {"release", engine.release}, {"tag", engine.tag}};
  if (!engine.history.repository.empty() && engine.release.empty()) {
    sources["commit"] = bisect::head_of(engine.history.repository);
  }
  for (const auto& [axis, runtime] : {std::pair("driver", cell.driver), {"rocm", cell.rocm}}) {
    sources[axis] =
        runtime != nullptr && !runtime->path.empty() ? fs::weakly_canonical(runtime->path).string() : "";
  }
  std::erase_if(sources, [](const auto& source) { return source.second.empty(); });
  return sources;
}

bool may_have_hung_gpu(const Report& report) {
  const std::vector<std::string> faults = classes_of(report.all_findings(), Severity::fault);
  return std::ranges::any_of(std::array{finding_class::timeout, "gpu-hang", "device-lost"},
                             [&](const char* kind) { return std::ranges::count(faults, kind) != 0; });
}

// By the built-in engine, so that the build under test is not its own witness.
bool answers(const std::string& gpu, CheckSetup& setup) {
  const std::unique_ptr<Engine> control = make_control(setup.options());
  const Survey& survey = control->survey();
  for (const Device& device : survey.devices) {
    if (identify(device, survey, setup.start().host).gpu == gpu) {
      const auto reading = control->instruments(device.name)->bandwidth();
      const auto* failure = std::get_if<Failure>(&reading);
      return failure == nullptr || failure->kind == Failure::Kind::unsupported ||
             failure->kind == Failure::Kind::harness;
    }
  }
  // The control may lack a runtime that the build brings with it.
  return std::ranges::any_of(setup.start().engine.devices, [&](const Device& device) {
    return identify(device, setup.start().engine, setup.start().host).gpu == gpu;
  });
}

class CellRun {
public:
  CellRun(const Cell& cell, const RunOptions& options, Progress& progress)
      : cell_(cell),
        progress_(progress),
        report_{.started = timestamp(),
                .suite = options.suite_for(cell),
                .engine_source = cell.engine->source,
                .cell = CellRecord{cell.names}} {}

  CellResult run(const std::string& gpu, const RunOptions& options) {
    const CellFolder folder(cell_, options);
    try {
      report_.cell = Inputs().record_for(cell_);
      if (CellResult done = folder.result(*report_.cell);
          !options.again && done.standing <= Standing::unchecked) {
        progress_.note("Already done.");
        return done;
      }
      out_ = folder.begin_run();
      report_.cell->sources = sources_of(cell_, *report_.cell);
      cell_.is_audit() ? audit() : check(gpu);
      if (Inputs().record_for(cell_).build_sha256 != report_.cell->build_sha256) {
        report_.cases.clear();
        throw trouble("the build changed while it was being checked. Run the cell again.");
      }
    } catch (const Error& error) {
      save_error(folder, error.kind() != Error::Kind::interrupted ? error.what() : throw);
    } catch (const std::system_error& error) {
      save_error(folder, error.what());
    }
    flush_to_disk(out_ / report_file_name);
    return folder.result(*report_.cell);
  }

  bool gpu_is_silent = false;

private:
  void save_error(const CellFolder& folder, const std::string& cause) {
    try {
      out_ = out_.empty() ? folder.begin_run() : out_;
      const std::optional<StoredReport> so_far =
          fs::exists(out_ / report_file_name) ? read_report(out_ / report_file_name) : std::nullopt;
      // A fault that was found stays on record.
      if (so_far && !so_far->complete && so_far->verdict == Verdict::fail) {
        out_ = folder.begin_run();
      }
      end_with_error("start", cause);
    } catch (const std::exception&) {
      throw trouble("{}", cause);
    }
  }

  void end_with_error(const std::string& scenario, const std::string& detail) {
    report_.cases.push_back({.model = engine_cases, .scenario = scenario, .detail = detail});
    report_.complete = true;
    ReportFolder(out_).save(report_);
  }

  // As on a machine with no ROCm, so that every runner gives the same answer.
  void audit() const {
    const Cache cache = Cache::of_user();
    const std::string& policy = cell_.matrix->policy;
    std::vector<audit::Package> packages;
    packages.push_back(audit::Package::open(cell_.engine->source, cache));
    Json document = audit::audit_json(audit::run_audit(
        std::move(packages), {.targets = expand_targets({cell_.target->name}),
                              .policy = policy.empty() ? audit::Policy() : audit::Policy::load(policy)}));
    document.update({{"started", report_.started}, {"complete", true}, {"cell", cell_json(*report_.cell)}});
    write_file(out_ / report_file_name, bytes_of(json_text(document)));
  }

  void check(const std::string& preferred) {
    const CheckRequest request = request_for(cell_, report_.suite);
    CheckSetup setup(request, progress_);
    Report& start = setup.start();
    start.cell = report_.cell;
    for (const std::string& name : request.runtime.unset) {
      start.warnings.push_back(warning(
          "stray-override", fmt::format("The runner has {} set, which this cell did not inherit.", name),
          "If the cell needs it, put it in the matrix file's \"env\"."));
      progress_.note(start.warnings.back().message);
    }
    setup.use_devices(devices_for(cell_, preferred, start));
    const std::set<std::string> gpus = setup.lock_devices();
    report_ = start;
    report_.suite = request.suite;
    for (const std::string& gpu : gpus.empty() && cell_.needs_gpu() ? std::set{preferred} : gpus) {
      require_answer(gpu, setup);
    }
    if (const Words reasons = disprove_identity(cell_, start, setup.devices()); !reasons.empty()) {
      return end_with_error(identity_scenario,
                            join(reasons, " ") + " Correct the matrix file, or use a machine that fits it.");
    }
    if (may_have_hung_gpu(setup.run(out_))) {
      std::ranges::for_each(gpus, mark_as_hung);
    }
  }

  void require_answer(const std::string& gpu, CheckSetup& setup) {
    if (gpu.empty() || !is_marked_as_hung(gpu)) {
      return;
    }
    progress_.note("An earlier cell hung, so first: does the GPU still answer?");
    if (gpu_is_silent = !answers(gpu, setup); gpu_is_silent) {
      throw trouble("the GPU ({}) has not answered since an earlier cell hung. Reset it, and run again.",
                    gpu);
    }
    clear_hung_mark(gpu);
  }

  const Cell& cell_;
  Progress& progress_;
  // What is known so far, for when there is only an error to report.
  Report report_;
  fs::path out_;
};

}  // namespace

CellResult or_trouble(const Cell& cell, const std::function<CellResult()>& work) {
  try {
    return work();
  } catch (const Error& error) {
    return troubled_cell(cell, error.kind() != Error::Kind::interrupted ? error.what() : throw);
  } catch (const std::exception& error) {
    return troubled_cell(cell, error.what());
  }
}

CellOutcome run_cell(const Cell& cell, const std::string& gpu, const RunOptions& options,
                     Progress& progress) {
  CellRun run(cell, options, progress);
  CellResult result = or_trouble(cell, [&] { return run.run(gpu, options); });
  return {std::move(result), run.gpu_is_silent};
}

}  // namespace gfxcheck
