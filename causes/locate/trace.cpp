#include "causes/locate/steps.hpp"
#include "causes/locate/trace_judge.hpp"
#include "support/wrapper/wrapper.hpp"

namespace gfxcheck {
namespace {

struct TracedRun {
  bool failed = false;
  TraceReading reading;
};

// The trace is of the first run that fails, or else of the last.
TracedRun run_traced(const TrialRunner& runner, const Trial& trial, bool fused) {
  const TemporaryFolder folder(scratch_folder_for(runner.setup.options().wrapper.get()));
  const fs::path file = folder.path() / "trace";
  EngineOptions options = runner.setup.options();
  options.trace = TraceRequest{file, fused};
  const std::unique_ptr<Engine> engine = runner.setup.engine().restarted_with(options);
  TracedRun run;
  for (int attempt = 0; attempt < runner.attempts && !run.failed; ++attempt) {
    write_file(file, {});
    run.failed = runner.shows_fault(runner.run_once(*engine, trial));
  }
  run.reading = judge_trace(read_file(file));
  if (run.failed && !run.reading.first_wrong && run.reading.unfinished) {
    run.reading.first_wrong = run.reading.unfinished;
    run.reading.first_wrong->how = "was being computed when the engine stopped";
  }
  return run;
}

}  // namespace

Trace trace_operations(const TrialRunner& runner, const Trial& trial) {
  if (const std::optional<std::string> obstacle = runner.setup.engine().trace_obstacle()) {
    return {.remark = *obstacle};
  }
  const TracedRun apart = run_traced(runner, trial, /*fused=*/false);
  if (apart.reading.unreadable) {
    return {.remark =
                "This build's tensors have a layout that gfxcheck does not know, so it can't be traced."};
  }
  if (apart.failed && apart.reading.first_wrong) {
    return {apart.reading.first_wrong};
  }
  if (apart.reading.steps == 0) {
    return {.remark = "No operation ran on a GPU, so there was none to compare with the CPU's."};
  }
  if (apart.failed) {
    return {
        .remark =
            "Each operation agrees with the CPU's, given its inputs. So the fault is in what the CPU shares, "
            "in copies to or from the device, or made of many small errors."};
  }
  const TracedRun together = run_traced(runner, trial, /*fused=*/true);
  if (together.failed && together.reading.first_wrong) {
    return {
        together.reading.first_wrong,
        "The fault vanishes when operations run one at a time, so it is in a fused kernel, or in the order "
        "between them."};
  }
  return {.remark =
              together.failed
                  ? "The fault vanishes when operations run one at a time. It stays when they may fuse, but "
                    "then no single step is beyond its limit."
                  : "The fault vanishes under tracing, even when operations may fuse. That suggests a race, "
                    "or a fusion across multiplications."};
}

}  // namespace gfxcheck
