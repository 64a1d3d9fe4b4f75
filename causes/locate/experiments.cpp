// The experiments that tell the engine's faults from the driver's.

#include <algorithm>
#include <set>

#include "causes/locate/culprit.hpp"
#include "causes/locate/steps.hpp"
#include "host/backend.hpp"
#include "support/text.hpp"
#include "validation/build_audit.hpp"
#include "validation/engine_machine.hpp"
#include "validation/judges/failure_judge.hpp"
#include "validation/probes.hpp"

namespace gfxcheck {
namespace {

std::string outcome_of(TrialRunner::Result result, const CaseResult& last) {
  if (result != TrialRunner::Result::other) {
    return result == TrialRunner::Result::passes ? "passes" : "fails in the same way";
  }
  return last.status == Status::fail ? fmt::format("fails in another way ({})",
                                                   join(classes_of(last.findings, Severity::fault), ", "))
                                     : "gives no verdict";
}

class Experiments {
public:
  Experiments(CheckSetup& setup, const Location& location, const TrialRunner* runner, const Trial* trial)
      : setup_(setup), location_(location), runner_(runner), trial_(trial) {
    const std::string first = location.failure->device.substr(0, location.failure->device.find(','));
    const std::vector<Device> devices = setup.devices();
    const auto found = std::ranges::find(devices, first, &Device::name);
    device_ = found != devices.end() && first != cpu_device ? std::optional(*found) : std::nullopt;
  }

  Blame run(const LocateRequest& request) && {
    consult_audit();
    try_without_gpu();
    if (device_ && !evidence_.is_for_other_cpu) {
      const std::unique_ptr<Engine> control = make_control(setup_.options());
      const std::vector<Device> alike = devices_like(*device_, control->info());
      if (alike.empty() || backend::of_device(alike.front().name) != backend::of_device(device_->name)) {
        blame_.evidence.emplace_back("The built-in engine can't reach this device, so there is no control.");
      } else {
        run_probes(*control, alike.front().name);
        run_control(*control, alike.front().name);
      }
    }
    if (device_ && runner_ != nullptr && !evidence_.probe_failed && !evidence_.is_for_other_cpu) {
      try_other_drivers(request);
    }
    judge_culprit(evidence_, blame_);
    return blame_;
  }

private:
  void consult_audit() {
    if (!location_.check.audit) {
      return;
    }
    CaseResult bare{.device = location_.failure->device,
                    .findings = {{FaultPin::of(*location_.failure).kind}}};
    link_to_audit(*location_.check.audit, bare);
    for (const Finding& finding : std::span(bare.findings).subspan(1)) {
      evidence_.audit_explains = true;
      blame_.evidence.push_back(fmt::format("The audit finds {}: {}", finding.kind, finding.message));
    }
  }

  // A driver, too, can end a process with an illegal instruction.
  void try_without_gpu() {
    const auto shows_it = [](const CaseResult& result) {
      return std::ranges::any_of(result.findings,
                                 [](const Finding& each) { return is_illegal_instruction(each.message); });
    };
    if (!shows_it(*location_.failure)) {
      return;
    }
    EngineOptions options = setup_.options();
    options.hides_gpus = true;
    const std::unique_ptr<Engine> engine = setup_.engine().restarted_with(options);
    if (const std::optional<Failure>& failure = engine->info().failure) {
      evidence_.is_for_other_cpu = is_illegal_instruction(failure->detail);
    } else if (runner_ != nullptr) {
      Trial on_cpu{runner_->original.spec, {std::string(cpu_device)}};
      on_cpu.spec.settings.placement = Placement::one_device;
      evidence_.is_for_other_cpu = shows_it(runner_->run_once(*engine, on_cpu));
    }
    if (evidence_.is_for_other_cpu) {
      blame_.evidence.emplace_back("The build dies of an illegal instruction with every GPU hidden, too.");
    }
  }

  void run_probes(const Engine& control, const std::string& device) {
    const std::unique_ptr<DeviceProbes> device_probes = control.probes(device);
    size_t passed = 0;
    for (const std::string& name : probe_names()) {
      CaseResult result{probe_cases, name, device};
      run_probe_case(*device_probes, result);
      passed += result.status == Status::pass ? 1 : 0;
      if (FaultPin{finding_class::wrong_instruction}.shown_by(result)) {
        evidence_.probe_failed = true;
        const Finding& finding = result.findings.front();
        blame_.evidence.push_back(
            fmt::format("{} fails: {}. {}", result.id(), finding.message, join(finding.evidence, " ")));
      }
    }
    if (!evidence_.probe_failed) {
      blame_.evidence.push_back(
          fmt::format("{} instruction probes pass, and none gives a wrong answer.", passed));
    }
  }

  void run_control(const Engine& control, const std::string& device) {
    if (runner_ == nullptr || setup_.engine().info().capabilities.is_control) {
      return;
    }
    Trial trial{trial_->spec, {device}};
    const auto adapted = control.adapt(trial.spec.with_tokens(), runner_->model.gguf);
    if (control.lacks(runner_->model.gguf) || !std::holds_alternative<Settings>(adapted)) {
      blame_.evidence.emplace_back("The built-in engine can't run this case, so there is no control.");
      return;
    }
    trial.spec.settings = std::get<Settings>(adapted);
    CaseResult last;
    const TrialRunner::Result result = runner_->run(control, trial, &last);
    // A control that has no code for this GPU says nothing about the driver.
    if ((last.status == Status::pass || last.status == Status::fail) &&
        !FaultPin{finding_class::missing_code_object}.shown_by(last)) {
      evidence_.control_fails = last.status == Status::fail;
    }
    blame_.evidence.push_back(
        fmt::format("The built-in engine {} on the same device.", outcome_of(result, last)));
  }

  void try_other_drivers(const LocateRequest& request) {
    tried_ = {name_driver_of(*device_, setup_.options())};
    try_devices(setup_.engine(), setup_.options());
    std::vector<Runtime> runtimes;
    runtimes.reserve(request.other_drivers.size() + request.other_rocms.size());
    for (const std::string& manifest : request.other_drivers) {
      runtimes.push_back({.vulkan_driver = manifest});
    }
    for (const std::string& rocm : request.other_rocms) {
      runtimes.push_back({.rocm = rocm});
    }
    for (const fs::path& manifest : runtimes.empty()
                                        ? find_runtime_paths(setup_.options(), {}).installed_drivers
                                        : std::vector<fs::path>()) {
      runtimes.push_back({.vulkan_driver = manifest});
    }
    for (const Runtime& runtime : runtimes) {
      EngineOptions options = setup_.options();
      options.environment = environment_with(options, runtime);
      try_devices(*setup_.engine().restarted_with(options), options);
    }
  }

  void try_devices(const Engine& engine, const EngineOptions& options) {
    for (const Device& device : engine.info().devices) {
      const std::string identity = name_driver_of(device, options);
      if (evidence_.fails_on_another_driver || trial_->devices.size() > 1 ||
          (is_software_device(device.description) && !options.allow_software) ||
          !tried_.insert(identity).second) {
        continue;
      }
      runner_->progress.note(fmt::format("Trying the same build on {}.", identity));
      CaseResult last;
      const TrialRunner::Result result = runner_->run(engine, {trial_->spec, {device.name}}, &last);
      evidence_.fails_on_another_driver |= result == TrialRunner::Result::fails;
      evidence_.passes_on_another_driver |= result == TrialRunner::Result::passes;
      blame_.evidence.push_back(fmt::format("The same build {} on {}.", outcome_of(result, last), identity));
    }
  }

  CheckSetup& setup_;
  const Location& location_;
  const TrialRunner* runner_;
  const Trial* trial_;
  std::optional<Device> device_;
  std::set<std::string> tried_;
  CulpritEvidence evidence_;
  Blame blame_;
};

}  // namespace

Blame find_culprit(CheckSetup& setup, const LocateRequest& request, const Location& location,
                   const TrialRunner* runner, const Trial* trial) {
  return Experiments(setup, location, runner, trial).run(request);
}

}  // namespace gfxcheck
