#include "validation/check.hpp"

#include <algorithm>

#include "support/parallel.hpp"
#include "validation/build_audit.hpp"
#include "validation/identity.hpp"
#include "validation/judges/failure_judge.hpp"
#include "validation/model_check.hpp"
#include "validation/probes.hpp"

namespace gfxcheck {
namespace {

// A fault in the chosen operation fails most cases. With warm shader caches, a process ends within this time.
constexpr std::chrono::seconds head_start_for_operations(1);

// The cases that come before any model's.
std::vector<CaseResult> first_cases(const CheckOptions& options, const CheckPlan& plan) {
  std::vector<CaseResult> cases = plan.probes();
  if (options.self_contained_in && !plan.items().empty()) {
    cases.insert(cases.begin(), {engine_cases, self_contained_scenario});
  }
  return cases;
}

class Check {
public:
  Check(const Engine& engine, const CheckOptions& options, Report report, GoldenSource& goldens,
        const Cache& cache, Progress& progress)
      : engine_(engine),
        options_(options),
        goldens_(goldens),
        cache_(cache),
        progress_(progress),
        record_(std::move(report), options.out, engine, progress) {}

  Report run() && {
    report_.suite = options_.suite;
    report_.seed = options_.seed;
    report_.only = options_.only;
    report_.operations = options_.operations;
    report_.prompt = options_.prompt;
    if (report_.audit) {
      append(report_.warnings, as_warnings(report_.audit->all_findings()));
    }
    if (report_.audit || report_.engine.is_control) {
      append(report_.warnings, diagnose(report_.host));
    }
    record_.save();
    if (choose_devices_or_fail()) {
      progress_.wait_started("Preparing the canaries");
      plan_.emplace(engine_, options_, devices_, cache_).plan_speed(progress_);
      run_plan();
    }
    report_.complete = true;
    record_.save();
    return std::move(report_);
  }

private:
  void run_plan() {
    const std::vector<CaseResult> first = first_cases(options_, *plan_);
    PlanRecord& planned = report_.plan.emplace(plan_->record());
    std::ranges::transform(first, std::back_inserter(planned.run), &CaseResult::id);
    record_.total_cases = planned.run.size() + planned.not_applicable.size();
    warn_of_models_left_out();

    const bool can_be_started = engine_.info().capabilities.can_be_started;
    CaseQueue queue(
        job_limits(devices_, can_be_started ? options_.jobs : 1, worker_count(), available_memory()), record_,
        options_.operations.empty() ? std::chrono::seconds(0) : head_start_for_operations);
    try {
      run_first_cases(first, queue);
      for (const CheckPlan::Item& item : plan_->items()) {
        check_model({engine_, options_, *plan_, goldens_, cache_, progress_, record_, queue}, item);
      }
      queue.finish();
    } catch (const Error&) {
      // An interrupted run keeps the cases that have ended.
      record_.save();
      throw;
    }
    std::ranges::for_each(options_.user_models, [&](const CheckedModel& model) { warn_if_unjudged(model); });
  }

  void run_first_cases(const std::vector<CaseResult>& cases, CaseQueue& queue) {
    if (!cases.empty() && cases.front().model == engine_cases) {
      queue.add(judge_self_contained(engine_.info(), *options_.self_contained_in));
    }
    for (const Device& device : devices_) {
      Job job{.runs_alone = true};
      std::ranges::copy_if(cases, std::back_inserter(job.blanks),
                           [&](const CaseResult& blank) { return blank.device == device.name; });
      job.start = [&](bool /*shares_cores*/) -> Job::Work {
        return
            [&, probes = std::shared_ptr(engine_.probes(device.name))](size_t /*index*/, CaseResult& result) {
              run_probe_case(*probes, result);
              record_.add_kernel_messages(result);
            };
      };
      if (!job.blanks.empty()) {
        queue.add(std::move(job));
      }
    }
    // Only a probe can find out that the machine lacks what it is for.
    for (const CaseResult& result : report_.cases) {
      if (result.reason == skip_reason::not_applicable) {
        Words& run = report_.plan->run;
        run.erase(std::ranges::find(run, result.id()));
        report_.plan->not_applicable.push_back(result.id());
      }
    }
  }

  bool choose_devices_or_fail() {
    const EngineInfo& info = engine_.info();
    const size_t slash = start_case.find('/');
    CaseResult start{std::string(start_case.substr(0, slash)), std::string(start_case.substr(slash + 1)),
                     join(options_.devices.names, ",")};
    auto choice = choose_devices(info, options_.devices);
    if (info.failure) {
      judge_failure(*info.failure, start);
    } else if (const auto* faults = std::get_if<Findings>(&choice)) {
      start.status = Status::fail;
      start.findings = *faults;
      start.log = info.log;
      append(report_.warnings, diagnose(report_.host));
    } else {
      devices_ = std::get<std::vector<Device>>(choice);
      for (const Device& device : devices_) {
        report_.devices.push_back(record_of(device, info, report_.host, options_.is_emulated));
      }
      warn_about_devices();
      record_.warn_of_blind_spots();
      return true;
    }
    record_.add_kernel_messages(start);
    record_.case_ended(std::move(start));
    return false;
  }

  void warn_about_devices() {
    for (const DeviceRecord& device : report_.devices) {
      if (device.imitates_gpu()) {
        record_.warn(finding_class::software_device,
                     fmt::format("{} stood in for a GPU, so this says nothing about hardware.",
                                 device.kind == DeviceKind::emulated ? "An emulator" : "A software driver"));
      }
      if (device.name == cpu_device && report_.engine.is_control) {
        record_.warn(
            finding_class::shared_reference,
            "On the CPU, the built-in engine is the code that made the goldens, so this shows little.");
      }
    }
    for (const Device& device : engine_.info().devices) {
      if (!device.obstacle.empty() && options_.devices.names.empty() &&
          std::ranges::count(devices_, device.name, &Device::name) == 0) {
        record_.warn(finding_class::not_checked,
                     fmt::format("{} ({}) was not checked. The engine {}.", device.name, device.description,
                                 device.obstacle));
      }
    }
  }

  void warn_of_models_left_out() {
    for (const CheckedModel& model : options_.user_models) {
      if (std::ranges::count(plan_->items(), model.name,
                             [](const CheckPlan::Item& item) { return item.model->name; }) == 0) {
        record_.warn(
            finding_class::not_checked,
            fmt::format("The model {} was not checked, because {} chooses none of its cases.", model.name,
                        options_.operations.empty() ? "--only" : "--op"),
            options_.operations.empty() ? fmt::format("Add --only {}.", shell_quote(model.name + "/*")) : "");
      }
    }
  }

  // The canaries' pass must not be read as one for the model that the user came about.
  void warn_if_unjudged(const CheckedModel& model) {
    const auto was_run = [&](const CaseResult& result) {
      return result.model == model.name && result.status != Status::skip;
    };
    if (std::ranges::count(report_.models, model.name, &ModelRecord::name) != 0 &&
        std::ranges::none_of(report_.cases, was_run)) {
      record_.warn(
          finding_class::weak_evidence,
          fmt::format("Every case of {} was skipped, so this says nothing about that model.", model.name));
    }
  }

  const Engine& engine_;
  const CheckOptions& options_;
  GoldenSource& goldens_;
  const Cache& cache_;
  Progress& progress_;
  CheckRecord record_;
  Report& report_ = record_.report;
  std::vector<Device> devices_;
  std::optional<CheckPlan> plan_;
};

}  // namespace

Suite CheckOptions::chosen_suite() const {
  if (suite == speed_suite) {
    return {};
  }
  return operations.empty() ? load_suite(suite) : load_suite_for_operations(suite, operations);
}

Report run_check(const Engine& engine, const CheckOptions& options, Report report, GoldenSource& goldens,
                 const Cache& cache, Progress& progress) {
  stop_keeping_freed_buffers();
  return Check(engine, options, std::move(report), goldens, cache, progress).run();
}

std::vector<CaseResult> list_cases(const Engine& engine, const CheckOptions& options, const Cache& cache,
                                   Progress& progress) {
  auto choice = choose_devices(engine.info(), options.devices);
  if (!std::holds_alternative<std::vector<Device>>(choice)) {
    progress.note("The engine does not offer the GPU here, so these are the cases for the CPU.");
    choice = std::vector<Device>{{std::string(cpu_device)}};
  }
  const CheckPlan plan(engine, options, std::get<std::vector<Device>>(choice), cache);
  std::vector<CaseResult> cases = first_cases(options, plan);
  for (const CheckPlan::Item& item : plan.items()) {
    for (const CaseGroup& group : item.plan.groups) {
      for (const ScenarioSpec& spec : group.specs) {
        cases.push_back(blank_case(*item.model, group, spec));
        if (group.why_skipped) {
          skip(cases.back(), skip_reason::not_applicable, *group.why_skipped);
        }
      }
    }
  }
  std::ranges::copy(plan.foresee_speed(), std::back_inserter(cases));
  return cases;
}

}  // namespace gfxcheck
