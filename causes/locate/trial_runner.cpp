#include "causes/locate/trial_runner.hpp"

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace gfxcheck {

TrialRunner::TrialRunner(CheckSetup& check, const CaseResult& failed, Progress& listener)
    : setup(check),
      progress(listener),
      model(check.model_of(failed)),
      pin(FaultPin::of(failed)),
      original{check.spec_of(failed), split(failed.device, ",")},
      length_(original.spec.with_tokens().length()),
      reference_(check.goldens().reference_for(model)) {
  const ScenarioSpec every_row{.steps = {{.phase = "all", .tokens = {length_}}}};
  const GoldenOrder order = model.order_for({original.spec, every_row});
  progress.wait_started("Making the golden for every position of " + model.name);
  auto golden = setup.goldens().cached_or_made(model, order, *reference_);
  if (const auto* lack = std::get_if<Failure>(&golden)) {
    throw trouble("there is no golden: the reference {}. Name another with --reference.", lack->detail);
  }
  golden_ = std::get<Golden>(std::move(golden));
}

void TrialRunner::measure_rate(Location& location) {
  constexpr int runs_if_steady = 3;
  constexpr int runs_if_not = 20;
  while (location.runs < (location.failed_runs == location.runs ? runs_if_steady : runs_if_not)) {
    ++location.runs;
    location.failed_runs += shows_fault(run_once(setup.engine(), original)) ? 1 : 0;
    // A hang is too slow to repeat.
    if (pin.kind == finding_class::timeout) {
      return;
    }
  }
  if (location.failed_runs < location.runs) {
    const double rate = std::max(1, location.failed_runs) / static_cast<double>(location.runs);
    attempts = static_cast<int>(std::ceil(std::log(0.01) / std::log1p(-rate)));
  }
}

bool TrialRunner::shows_fault(const CaseResult& result) const {
  const auto is_wrong_output = [](const std::string& kind) {
    using namespace finding_class;
    return kind == wrong_logits || kind == non_finite || kind == gibberish || kind == looping;
  };
  return pin.shown_by(result) ||
         (is_wrong_output(pin.kind) &&
          std::ranges::any_of(classes_of(result.findings, Severity::fault), is_wrong_output));
}

CaseResult TrialRunner::run_once(const Engine& engine, const Trial& trial) const {
  const Scenario scenario = trial.spec.with_tokens(golden_->header().streams);
  const Launch launch{&model.gguf, trial.devices, trial.spec.settings, scenario.length()};
  CaseResult result{model.name, trial.spec.name, join(trial.devices, ","), trial.spec.settings};
  run_case(*engine.open(launch), launch, scenario, {&*golden_, reference_.get()}, result);
  return result;
}

TrialRunner::Result TrialRunner::run(const Engine& engine, const Trial& trial, CaseResult* last) const {
  Result outcome = Result::passes;
  for (int attempt = 0; attempt < attempts && outcome == Result::passes; ++attempt) {
    const CaseResult result = run_once(engine, trial);
    // A change that takes every layer off the GPU proves nothing about the GPU, but it does give right
    // results.
    if (result.status != Status::pass && !(result.reason == skip_reason::unproven && result.evidence)) {
      outcome = shows_fault(result) ? Result::fails : Result::other;
    }
    if (last != nullptr) {
      *last = result;
    }
  }
  return outcome;
}

}  // namespace gfxcheck
