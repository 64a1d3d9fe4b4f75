#include <algorithm>

#include "causes/fault_pin.hpp"
#include "causes/locate/steps.hpp"
#include "report/policy.hpp"
#include "validation/engine_machine.hpp"

namespace gfxcheck {
namespace {

void investigate(CheckSetup& setup, const LocateRequest& request, const fs::path& out, Progress& progress,
                 Location& location) {
  TrialRunner runner(setup, *location.failure, progress);
  progress.note(fmt::format("Looking for the smallest form of {}.", location.failure->id()));
  progress.wait_started("Running the case in smaller forms");
  runner.measure_rate(location);
  if (location.failed_runs == 0) {
    location.trace.remark =
        "The case does not fail when it runs alone, so it depends on what ran before, or is rare.";
    location.blame = find_culprit(setup, request, location, nullptr, nullptr);
    return;
  }
  Trial trial = runner.original;
  location.smallest = shrink(runner, trial);
  progress.note("Comparing each operation with the CPU's.");
  progress.wait_started("Tracing the operations");
  location.trace = trace_operations(runner, trial);
  if (request.brief) {
    return;
  }
  progress.wait_started("Trying switches and other drivers, each of which may compile the shaders again");
  location.switches = try_switches(runner, *location.smallest);
  location.blame = find_culprit(setup, request, location, &runner, &trial);
  if (setup.engine().perplexity_tool() && trial.devices.front() != cpu_device) {
    progress.note("Reproducing it with llama.cpp's own tools.");
    progress.wait_started("Running llama-perplexity");
    location.reproduction = write_reproduction(runner, trial, *location.smallest, out / "reproduction");
  }
}

}  // namespace

Location locate(const LocateRequest& request, const fs::path& out, Progress& progress) {
  if (!request.check.server.empty()) {
    throw bad_input(
        "locate has to start the engine many times, so it can't use --server. Give the build with --engine.");
  }
  CheckSetup setup(request.check, progress);
  // So that a wrong path is refused before the work, not after it.
  for (const std::string& manifest : request.other_drivers) {
    environment_with(setup.options(), {.vulkan_driver = manifest});
  }
  for (const std::string& rocm : request.other_rocms) {
    environment_with(setup.options(), {.rocm = rocm});
  }
  Location location;
  location.check = setup.run(out);
  location.header =
      DocumentHeader::of("locate", judge(location.check).verdict, location.check.all_findings());
  std::vector<CaseResult> failures = failures_by_cost(location.check);
  std::ranges::stable_partition(failures, can_be_varied);
  if (!failures.empty()) {
    location.failure = failures.front();
    location.case_id = location.failure->id();
    location.device = location.failure->device;
    if (can_be_varied(failures.front())) {
      investigate(setup, request, out, progress, location);
    } else {
      location.trace.remark =
          "This failure is not one of wrong or missing logits, so there is no operation to name.";
      location.blame = find_culprit(setup, request, location, nullptr, nullptr);
    }
  }
  write_file(out / location_file_name, bytes_of(to_json(location)));
  return location;
}

}  // namespace gfxcheck
