#include "runners/cell_runner.hpp"

#include <algorithm>

#include "causes/bisect/search_range.hpp"
#include "diagnosis/audit/audit.hpp"
#include "diagnosis/audit/package.hpp"
#include "host/llama_layout.hpp"
#include "host/packages.hpp"
#include "matrix/cell_identity.hpp"
#include "matrix/inputs.hpp"
#include "report/report_folder.hpp"
#include "report/report_json.hpp"
#include "support/http.hpp"
#include "support/text.hpp"
#include "validation/identity.hpp"

namespace gfxcheck {
namespace {

// Links are followed, since tomorrow they may lead to another build.
Facts sources_of(const Cell& cell, const CellRecord& record) {
  const EngineEntry& engine = *cell.engine;
  Source build = Source::parse(cell.build().source);
  if (!is_url(build.place) && capabilities_of(build.place).has_own_files) {
    build = {fs::canonical(build.place).string(),
             fs::is_directory(build.place) || find_server(build.place) ? "" : record.build_sha256};
  }
  Facts sources{{"build", build.text()},
                {"release", engine.release},
                {"tag", engine.tag},
                {"asset", cell.build().glob}};
  if (!engine.history.repository.empty() && engine.release.empty()) {
    sources["commit"] = bisect::head_of(engine.history.repository);
  }
  for (const auto& [axis, runtime] : {std::pair("driver", cell.driver), {"rocm", cell.rocm}}) {
    if (runtime != nullptr && !runtime->path.empty()) {
      // A wrapper's paths are not this machine's.
      sources[axis] =
          (cell.merged().wrapper.empty() ? fs::weakly_canonical(runtime->path) : runtime->path).string();
    }
  }
  std::erase_if(sources, [](const auto& source) { return source.second.empty(); });
  return sources;
}

bool may_have_hung_gpu(const Report& report) {
  const std::vector<std::string> faults = classes_of(report.all_findings(), Severity::fault);
  return std::ranges::any_of(std::array{finding_class::timeout, "gpu-hang", "device-lost"},
                             [&](const char* kind) { return std::ranges::count(faults, kind) != 0; });
}

// The control asks the GPU, so that the answer does not depend on the build under test.
bool answers(const std::string& gpu, CheckSetup& setup) {
  const std::unique_ptr<Engine> control = make_control(setup.options());
  const EngineInfo& info = control->info();
  for (const Device& device : info.devices) {
    if (identify(device, info, setup.start().host).gpu == gpu) {
      const auto reading = control->probes(device.name)->bandwidth();
      const auto* failure = std::get_if<Failure>(&reading);
      return failure == nullptr || failure->kind == Failure::Kind::unsupported ||
             failure->kind == Failure::Kind::harness;
    }
  }
  // The control may lack a runtime that the build brings with it.
  return std::ranges::any_of(setup.engine().info().devices, [&](const Device& device) {
    return identify(device, setup.engine().info(), setup.start().host).gpu == gpu;
  });
}

// A cell inherits almost no variable. These warnings name those that its author may have been counting on.
Findings warnings_of_dropped_variables(const Runtime& runtime) {
  const Environment known_to_matter = result_changing_variables(current_environment());
  Findings warnings;
  for (const std::string& name : runtime.unset) {
    const bool is_override = name.starts_with(override_variable);
    if (is_override ||
        ((known_to_matter.contains(name) || name == os.library_path || name.starts_with("LLAMA_")) &&
         !runtime.variables.contains(name))) {
      warnings.push_back(warning(is_override ? "stray-override" : finding_class::dropped_variable,
                                 fmt::format("The runner has {} set, which this cell did not inherit.", name),
                                 "If the cell needs it, put it in the matrix file's \"env\"."));
    }
  }
  return warnings;
}

class CellRun {
public:
  CellRun(const Cell& cell, const RunOptions& options, Progress& progress)
      : cell_(cell), progress_(progress), report_(blank_report(cell, options)) {}

  CellResult run(const std::string& gpu, const RunOptions& options) {
    const CellFolder folder(cell_, options);
    try {
      report_.cell = Inputs().record_for(cell_);
      if (CellResult done = folder.result(*report_.cell);
          !options.again && done.status <= CellStatus::unchecked) {
        progress_.note("Already done.");
        return done;
      }
      report_.cell->sources = sources_of(cell_, *report_.cell);
      out_ = folder.begin_run(report_);
      mark_as_run_here(out_);
      if (cell_.is_audit()) {
        audit();
      } else {
        check(gpu);
      }
      if (Inputs().record_for(cell_).build_sha256 != report_.cell->build_sha256) {
        report_.cases.clear();
        throw trouble("the build changed while it was being checked. Run the cell again.");
      }
    } catch (const Error& error) {
      save_error(folder, message_unless_interrupted(error));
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
      const std::optional<Report> so_far = out_.empty() ? std::nullopt : load_report(out_ / report_file_name);
      // A fault that was found stays on record.
      if (!so_far || (!so_far->complete && judge(*so_far).verdict == Verdict::fail)) {
        out_ = folder.begin_run(report_);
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
    packages.push_back(audit::Package::open(cell_.build().source, cache));
    Report report{.is_audit = true, .started = report_.started, .complete = true, .cell = report_.cell};
    report.audit = audit::run_audit(
        std::move(packages), {.targets = expand_targets({cell_.target->name}),
                              .policy = policy.empty() ? audit::Policy() : audit::Policy::load(policy)});
    ReportFolder(out_).save(report);
  }

  void check(const std::string& preferred) {
    const CheckRequest request = request_for(cell_, report_.suite);
    CheckSetup setup(request, progress_);
    Report& start = setup.start();
    start.cell = report_.cell;
    for (const Finding& dropped : warnings_of_dropped_variables(request.runtime)) {
      start.warnings.push_back(dropped);
      progress_.note(dropped.message);
    }
    setup.use_devices(devices_for(cell_, preferred, setup.engine().info(), start.host));
    const std::set<std::string> gpus = setup.lock_devices();
    report_ = start;
    report_.suite = request.suite;
    for (const std::string& gpu : gpus.empty() && cell_.needs_gpu() ? std::set{preferred} : gpus) {
      require_answer(gpu, setup);
    }
    if (const Words reasons = disprove_identity(cell_, setup); !reasons.empty()) {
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
    return troubled_cell(cell, message_unless_interrupted(error));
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
