#include "validation/check.hpp"

#include <algorithm>

#include "host/runtime.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "validation/agenda.hpp"
#include "validation/build_audit.hpp"
#include "validation/case_runner.hpp"
#include "validation/doctor.hpp"
#include "validation/judges/failure_judge.hpp"
#include "validation/logs/log_reader.hpp"
#include "validation/probes.hpp"
#include "validation/report_folder.hpp"
#include "validation/suite.hpp"

namespace gfxcheck {
namespace {

Script screening_script(const Settings& settings) {
  Script script = script_named(screening_scenario);
  script.settings = settings;
  return script;
}

Launch launch_for(const Subject& subject, const CaseGroup& group) {
  Launch launch{&subject.model, group.devices, group.scripts.front().settings};
  for (const Script& script : group.scripts) {
    launch.length = std::max(launch.length, script.with_tokens().length());
  }
  return launch;
}

CaseResult blank_case(const Subject& subject, const CaseGroup& group, const Script& script) {
  return {subject.name, script.name, join(group.devices, ","), script.settings};
}

class Check {
public:
  Check(const Engine& engine, const CheckPlan& plan, Report report, GoldenSource& goldens, const Cache& cache,
        Progress& progress)
      : engine_(engine),
        plan_(plan),
        report_(std::move(report)),
        goldens_(goldens),
        cache_(cache),
        progress_(progress),
        folder_(plan.out) {}

  Report run() && {
    report_.suite = plan_.suite;
    report_.seed = plan_.seed;
    report_.only = plan_.only;
    report_.engine = engine_.survey();
    const bool is_bench = plan_.suite == speed_suite;
    const Suite suite = is_bench ? Suite() : load_suite(plan_.suite);
    if (report_.audit) {
      append(report_.warnings, as_warnings(report_.audit->all_findings()));
    }
    if (report_.audit || report_.engine.is_builtin) {
      append(report_.warnings, diagnose(report_.host));
    }
    save();
    if (choose_devices_or_fail()) {
      agenda_.emplace(engine_, plan_, suite, report_.devices, cache_, progress_);
      total_cases_ = agenda_->case_count();
      check_self_contained();
      if (!is_bench) {
        run_probes();
      }
      for (const Agenda::Item& item : agenda_->items()) {
        check_model(*item.subject, item.plan);
        warn_if_unjudged(*item.subject);
      }
    }
    report_.complete = true;
    save();
    return std::move(report_);
  }

private:
  bool choose_devices_or_fail() {
    const Survey& survey = engine_.survey();
    const size_t slash = start_case.find('/');
    CaseResult start{std::string(start_case.substr(0, slash)), std::string(start_case.substr(slash + 1)),
                     join(plan_.devices.names, ",")};
    auto choice = choose_devices(survey, plan_.devices);
    if (survey.failure) {
      judge_failure(*survey.failure, start);
    } else if (const auto* faults = std::get_if<Findings>(&choice)) {
      start.status = Status::fail;
      start.findings = *faults;
      start.log = survey.log;
      append(report_.warnings, diagnose(report_.host));
    } else {
      report_.devices = std::get<std::vector<Device>>(choice);
      if (report_.on_software()) {
        warn(finding_class::software_device,
             "A software driver stood in for a GPU, so this says nothing about hardware.");
      }
      if (survey.is_builtin && std::ranges::count(report_.devices, cpu_device, &Device::name) != 0) {
        warn(finding_class::shared_reference,
             "On the CPU, the built-in engine is the code that made the goldens, so this shows little.");
      }
      warn_of_blind_spots();
      return true;
    }
    record(std::move(start));
    return false;
  }

  void check_self_contained() {
    if (plan_.self_contained_in && !agenda_->items().empty()) {
      const CaseResult result = judge_self_contained(engine_.survey(), *plan_.self_contained_in);
      progress_.case_started(result, 1, ++total_cases_);
      record(result);
    }
  }

  void run_probes() {
    std::vector<std::string> names = probe_names();
    std::erase_if(names,
                  [&](const std::string& name) { return !is_selected(plan_.only, probe_cases, name); });
    for (const Device& device : report_.devices) {
      const std::unique_ptr<Instruments> instruments = engine_.instruments(device.name);
      total_cases_ += instruments ? names.size() : 0;
      for (const std::string& name : instruments ? names : std::vector<std::string>()) {
        run_timed({probe_cases, name, device.name},
                  [&](CaseResult& result) { run_probe_case(*instruments, result); });
      }
    }
  }

  void check_model(const Subject& subject, const ModelPlan& model_plan) {
    report_.models.push_back({subject.name, subject.seed.has_value(),
                              fs::absolute(subject.model.paths().front()).string(), subject.sha256,
                              subject.model.architecture()});
    const auto runnable = std::ranges::find(
        model_plan.groups, false, [](const CaseGroup& group) { return group.objection.has_value(); });
    if (runnable == model_plan.groups.end()) {
      return end_all(subject, model_plan, {});
    }
    if (const std::optional<std::string> lack = engine_.lacks(subject.model)) {
      return end_all(subject, model_plan, [&](CaseResult& result) {
        skip(result, skip_reason::unsupported,
             fmt::format("The engine lacks {}. Name a build that has it with --engine.", *lack));
      });
    }
    const std::unique_ptr<Reference> reference = goldens_.reference_for(subject);
    const GoldenOrder order = subject.order_for(model_plan.golden_scripts);
    std::optional<Golden> golden = goldens_.find(order, *reference);
    if (!golden) {
      goldens_.announce(subject, order);
      if (!survives_screening(subject, *runnable, order)) {
        return end_all(subject, model_plan, [](CaseResult& result) {
          skip(result, skip_reason::not_reached, "The model failed before its golden was made.");
        });
      }
      auto made = goldens_.make(order, *reference);
      if (const auto* failure = std::get_if<Failure>(&made)) {
        return end_all(subject, model_plan,
                       [&](CaseResult& result) { judge_reference_failure(*failure, result); });
      }
      golden = std::get<Golden>(std::move(made));
    }
    report_.models.back().golden_file = golden->path();
    const Producer& producer = report_.models.back().golden_producer.emplace(golden->header().producer);
    if (producer.kind == Producer::Kind::llama_cpu && producer.sha256 == engine_.survey().sha256) {
      warn(finding_class::shared_reference,
           "Some goldens come from this same build on the CPU, so a fault that its CPU and GPU code share "
           "can't show.",
           "Name another build with --reference.");
    }
    for (const CaseGroup& group : model_plan.groups) {
      run_group(subject, group, {&*golden, reference.get()});
    }
  }

  // The canaries' pass must not be read as one for the model that the user came about.
  void warn_if_unjudged(const Subject& subject) {
    const auto was_run = [&](const CaseResult& result) {
      return result.model == subject.name && result.status != Status::skip;
    };
    if (!subject.seed && std::ranges::none_of(report_.cases, was_run)) {
      warn(finding_class::weak_evidence,
           fmt::format("Every case of {} was skipped, so this says nothing about that model.", subject.name));
    }
  }

  bool survives_screening(const Subject& subject, const CaseGroup& like, const GoldenOrder& order) {
    const CaseGroup group{like.devices, {screening_script(like.scripts.front().settings)}};
    const Scenario blank_scenario = group.scripts.front().with_tokens();
    if (subject.model.parameter_count() < large_model_parameters ||
        std::holds_alternative<std::string>(engine_.adapt({.steps = blank_scenario.steps})) ||
        std::cmp_less(order.coverage.streams.front().tokens.size(), blank_scenario.length())) {
      return true;
    }
    progress_.note(fmt::format("Looking for crashes and NaN in {} first.", subject.name));
    const Launch launch = launch_for(subject, group);
    CaseResult result = blank_case(subject, group, group.scripts.front());
    run_case(*engine_.open(launch), launch, group.scripts.front().with_tokens(order.coverage.streams), {},
             result);
    if (result.status != Status::fail) {
      return true;
    }
    progress_.case_started(result, report_.cases.size() + 1, ++total_cases_);
    record(std::move(result));
    return false;
  }

  // Ends the cases without running them.
  void end_all(const Subject& subject, const ModelPlan& model_plan,
               const std::function<void(CaseResult&)>& end) {
    for (const CaseGroup& group : model_plan.groups) {
      for_each_case(subject, group, [&](const Script&, CaseResult& result) { end(result); });
    }
  }

  void run_group(const Subject& subject, const CaseGroup& group, const Standard& standard) {
    const Launch launch = launch_for(subject, group);
    const std::unique_ptr<Session> session = engine_.open(launch);
    for_each_case(subject, group, [&](const Script& script, CaseResult& result) {
      if (script.name == speed_scenario) {
        const Device& device = *std::ranges::find(report_.devices, result.device, &Device::name);
        return run_speed_case(
            engine_, plan_.speed,
            {subject, device, agenda_->workload_of(subject), standard, agenda_->timed_rates()}, result);
      }
      const Scenario scenario = script.with_tokens(standard.golden->header().streams);
      script.runs == 1 ? run_case(*session, launch, scenario, standard, result)
                       : run_repeatedly(engine_, launch, scenario, standard, script.runs, result);
    });
  }

  void for_each_case(const Subject& subject, const CaseGroup& group,
                     const std::function<void(const Script&, CaseResult&)>& work) {
    for (const Script& script : group.scripts) {
      run_timed(blank_case(subject, group, script), [&](CaseResult& result) {
        group.objection ? skip(result, skip_reason::not_applicable, *group.objection) : work(script, result);
      });
    }
  }

  void run_timed(CaseResult result, const std::function<void(CaseResult&)>& work) {
    progress_.case_started(result, report_.cases.size() + 1, total_cases_);
    const Stopwatch stopwatch;
    work(result);
    result.seconds = stopwatch.seconds();
    warn_of_blind_spots();
    record(std::move(result));
  }

  void warn(const std::string& kind, const std::string& message, const std::string& remedy = {}) {
    append(report_.warnings, {warning(kind, message, remedy)});
  }

  void warn_of_blind_spots() {
    for (const std::string& blind_spot : engine_.blind_spots()) {
      warn(finding_class::weak_evidence, blind_spot);
    }
  }

  void record(CaseResult result) {
    // Another program may have caused what the kernel tells of, so alone it fails nothing.
    const Findings from_kernel = read_log(kernel_log_.new_lines());
    append(result.findings, result.status == Status::fail ? from_kernel : as_warnings(from_kernel));
    if (report_.audit) {
      link_to_audit(*report_.audit, result);
    }
    folder_.keep_log(result);
    progress_.case_ended(result);
    report_.cases.push_back(std::move(result));
    save();
  }

  void save() {
    report_.seconds = stopwatch_.seconds();
    folder_.save(report_);
  }

  const Engine& engine_;
  const CheckPlan& plan_;
  Report report_;
  GoldenSource& goldens_;
  const Cache& cache_;
  Progress& progress_;
  ReportFolder folder_;
  Stopwatch stopwatch_;
  KernelLog kernel_log_{machine_root()};
  std::optional<Agenda> agenda_;
  size_t total_cases_ = 0;
};

}  // namespace

Report run_check(const Engine& engine, const CheckPlan& plan, Report report, GoldenSource& goldens,
                 const Cache& cache, Progress& progress) {
  return Check(engine, plan, std::move(report), goldens, cache, progress).run();
}

}  // namespace gfxcheck
