#include "validation/model_check.hpp"

#include <algorithm>

#include "validation/case_runner.hpp"
#include "validation/judges/failure_judge.hpp"
#include "validation/model_examination.hpp"

namespace gfxcheck {
namespace {

// A model's jobs share it, and may outlive the check_model that made it.
struct Expected {
  explicit Expected(const Gguf& checked) : model(checked) {}
  Expected(const Expected&) = delete;
  Expected& operator=(const Expected&) = delete;
  // The plan keeps every model open until the check ends.
  ~Expected() { model.release_pages(); }

  const Gguf& model;
  std::unique_ptr<Reference> reference;
  std::optional<Golden> golden;

  GoldenAndReference view() const { return {golden ? &*golden : nullptr, reference.get()}; }
};

Launch launch_for(const CheckedModel& model, const CaseGroup& group) {
  Launch launch{&model.gguf, group.devices, group.specs.front().settings};
  for (const ScenarioSpec& spec : group.specs) {
    launch.length = std::max(launch.length, spec.with_tokens().length());
  }
  return launch;
}

class ModelCheck : private CheckContext {
public:
  ModelCheck(const CheckContext& context, const CheckPlan::Item& item)
      : CheckContext(context), model_(*item.model), model_plan_(item.plan) {}

  void run() {
    if (std::ranges::count(record.report.models, model_.name, &ModelRecord::name) == 0) {
      record.report.models.push_back({model_.name, model_.seed.has_value(),
                                      fs::absolute(model_.gguf.paths().front()).string(),
                                      users_model().sha256, model_.gguf.architecture()});
    }
    const auto runnable = std::ranges::find(
        model_plan_.groups, false, [](const CaseGroup& group) { return group.why_skipped.has_value(); });
    if (runnable == model_plan_.groups.end()) {
      return end_all({});
    }
    if (const std::optional<std::string> lack = engine.lacks(model_.gguf)) {
      return end_all([&](CaseResult& result) {
        skip(result, skip_reason::unsupported,
             fmt::format("The engine lacks {}. Name a build that has it with --engine.", *lack));
      });
    }
    expected_->reference = goldens.reference_for(model_);
    if (!get_golden(*runnable)) {
      return;
    }
    note_golden();
    examine_english();
    for (const CaseGroup& group : model_plan_.groups) {
      if (group.why_skipped) {
        end_group(group, {});
      } else {
        queue.add(job_for(group));
      }
    }
  }

private:
  ModelRecord& model_record() {
    return *std::ranges::find(record.report.models, model_.name, &ModelRecord::name);
  }

  // The model without the user's prompt.
  const CheckedModel& users_model() const {
    return model_.prompt.empty() ? model_
                                 : *std::ranges::find(options.user_models, model_.name, &CheckedModel::name);
  }

  // The same file with its projector is not examined a second time.
  bool is_examined() const {
    return !model_.seed && model_.gguf.projector() == nullptr && options.suite != speed_suite;
  }

  // If there is none, it ends the cases.
  bool get_golden(const CaseGroup& runnable) {
    FileDamage damage;
    if (is_examined()) {
      progress.wait_started("Looking for damage in the file of " + model_.name);
      damage = examine_file(users_model(), cache);
      append(record.report.warnings, damage.findings);
    }
    const GoldenOrder order = model_.order_for(model_plan_.golden_specs);
    if (expected_->golden = goldens.find(order, *expected_->reference); expected_->golden) {
      return true;
    }
    goldens.announce(model_, order);
    // NaN from a file that holds NaN is no fault of the engine.
    if (!damage.has_non_finite && !survives_screening(runnable, order)) {
      end_all([](CaseResult& result) {
        skip(result, skip_reason::not_reached, "The model failed before its golden was made.");
      });
      return false;
    }
    record.save();
    progress.wait_started("Making the golden for " + model_.name);
    auto made = goldens.make(order, *expected_->reference);
    if (const auto* failure = std::get_if<Failure>(&made)) {
      end_all([&](CaseResult& result) { judge_reference_failure(*failure, result); });
      return false;
    }
    expected_->golden = std::get<Golden>(std::move(made));
    return true;
  }

  void note_golden() {
    const Producer& producer = expected_->golden->header().producer;
    if (model_.prompt.empty()) {
      model_record().golden_file = expected_->golden->path();
    }
    const bool is_shared =
        producer.kind == Producer::Kind::llama_cpu && producer.sha256 == engine.info().sha256;
    if (!model_record().golden_producer || is_shared) {
      model_record().golden_producer = producer;
    }
    if (is_shared) {
      record.warn(
          finding_class::shared_reference,
          "Some goldens come from this same build on the CPU, so a fault that its CPU and GPU code share "
          "can't show.",
          "Name another build with --reference.");
    }
  }

  void examine_english() {
    if (is_examined() && !model_record().examination) {
      progress.wait_started(fmt::format("Trying how well {} reads English", model_.name));
      const Examination examination = examine_reading(users_model(), *expected_->reference, engine, cache);
      model_record().examination = examination;
      append(record.report.warnings, judge_reading(users_model(), examination));
    }
  }

  bool survives_screening(const CaseGroup& like, const GoldenOrder& order) {
    CaseGroup group{like.devices, {spec_named(screening_scenario)}};
    ScenarioSpec& spec = group.specs.front();
    spec.settings = like.specs.front().settings;
    const Scenario blank_scenario = spec.with_tokens();
    if (model_.gguf.parameter_count() < large_model_parameters || !model_.prompt.empty() ||
        std::holds_alternative<std::string>(engine.adapt({.steps = blank_scenario.steps}, model_.gguf)) ||
        std::cmp_less(order.coverage.streams.front().tokens.size(), blank_scenario.length())) {
      return true;
    }
    queue.finish();
    record.save();
    progress.note(fmt::format("Looking for crashes and NaN in {} first.", model_.name));
    progress.wait_started("Looking for crashes and NaN in " + model_.name);
    const Launch launch = launch_for(model_, group);
    CaseResult result = blank_case(model_, group, spec);
    run_case(*engine.open(launch), launch, spec.with_tokens(order.coverage.streams), {}, result);
    if (result.status != Status::fail) {
      return true;
    }
    ++record.total_cases;
    record.add_kernel_messages(result);
    queue.add(std::move(result));
    return false;
  }

  // These end cases without running them.
  void end_all(const std::function<void(CaseResult&)>& end) {
    for (const CaseGroup& group : model_plan_.groups) {
      end_group(group, end);
    }
  }

  void end_group(const CaseGroup& group, const std::function<void(CaseResult&)>& end) {
    for (const ScenarioSpec& spec : group.specs) {
      CaseResult result = blank_case(model_, group, spec);
      if (group.why_skipped) {
        skip(result, skip_reason::not_applicable, *group.why_skipped);
      } else {
        end(result);
      }
      queue.add(std::move(result));
    }
  }

  Job job_for(const CaseGroup& group) const {
    const Launch launch = launch_for(model_, group);
    Job job{.memory = engine.memory_for(launch), .runs_alone = group.specs.front().name == speed_scenario};
    for (const ScenarioSpec& spec : group.specs) {
      job.blanks.push_back(blank_case(model_, group, spec));
    }
    job.start = [check = *this, launch, &group](bool shares_cores) -> Job::Work {
      Launch started = launch;
      started.shares_cores = shares_cores;
      const std::shared_ptr<Session> session = check.engine.open(started);
      return [check, started, session, &group](size_t index, CaseResult& result) {
        check.run_spec(group.specs[index], *session, started, result);
        check.record.add_kernel_messages(result);
      };
    };
    if (!record.report.has_independent_golden(job.blanks.front()) && !job.runs_alone) {
      job.follow_up = [check = *this, launch, &group](size_t index, CaseResult& result) {
        repeat_on_cpu_if_wrong(check.engine, launch, check.scenario_of(group.specs[index]),
                               check.expected_->view(), result);
      };
    }
    return job;
  }

  Scenario scenario_of(const ScenarioSpec& spec) const {
    return spec.with_tokens(expected_->golden->header().streams);
  }

  void run_spec(const ScenarioSpec& spec, Session& session, const Launch& launch, CaseResult& result) const {
    const GoldenAndReference expected = expected_->view();
    if (spec.name == speed_scenario) {
      const Device& device = *std::ranges::find(plan.devices(), result.device, &Device::name);
      run_speed_case(engine, options.speed,
                     {model_, device, plan.workload_of(model_), expected, plan.timed_rates()}, result);
    } else if (spec.runs == 1) {
      run_case(session, launch, scenario_of(spec), expected, result);
    } else {
      run_repeatedly(engine, launch, scenario_of(spec), expected, spec.runs, result);
    }
  }

  const CheckedModel& model_;
  const ModelPlan& model_plan_;
  std::shared_ptr<Expected> expected_ = std::make_shared<Expected>(model_.gguf);
};

}  // namespace

CaseResult blank_case(const CheckedModel& model, const CaseGroup& group, const ScenarioSpec& spec) {
  return {model.name, spec.name, join(group.devices, ","), spec.settings};
}

void check_model(const CheckContext& context, const CheckPlan::Item& item) {
  ModelCheck(context, item).run();
}

}  // namespace gfxcheck
