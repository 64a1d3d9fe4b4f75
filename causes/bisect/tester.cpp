#include "causes/bisect/tester.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace gfxcheck::bisect {
namespace {

constexpr size_t most_targets = 8;

// Passes on only the notes.
class Quiet : public Progress {
public:
  explicit Quiet(Progress& inner) : inner_(inner) {}
  void note(const std::string& sentence) override { inner_.note(sentence); }
  void case_started(const CaseResult& /*blank*/, size_t /*number*/, size_t /*total*/) override {}
  void case_ended(const CaseResult& /*result*/) override {}

private:
  Progress& inner_;
};

std::string literal_glob(const std::string& text) {
  return replace_all(replace_all(replace_all(text, "[", "[[]"), "*", "[*]"), "?", "[?]");
}

}  // namespace

std::optional<std::string> Tester::prepare(size_t candidate) {
  if (prepared_ != candidate) {
    prepared_.reset();
    const std::string& known = range_.candidates[candidate].obstacle;
    obstacle_ = known.empty() ? range_.prepare(candidate, check_) : known;
    prepared_ = candidate;
    ++state_.builds;
  }
  return obstacle_;
}

Report Tester::run(const CheckRequest& request, bool shows_cases) {
  Quiet quiet(progress_);
  last_report_ = fmt::format("{}/{:04}", bisection_runs_folder, ++state_.runs);
  return CheckSetup(request, shows_cases ? progress_ : quiet).run(folder_ / last_report_);
}

CheckRequest Tester::narrowed(const Target& target) const {
  CheckRequest request = check_;
  request.only = {literal_glob(target.case_id)};
  // An engine that starts has to be given some case.
  if (target.case_id.starts_with(engine_cases + std::string("/"))) {
    request.only = {"dense-f16/prompt"};
    request.with_canaries = true;
  }
  if (!target.device.empty()) {
    request.devices = split(target.device, ",");
  }
  if (!target.golden.empty()) {
    request.fixed_golden = folder_ / target.golden;
  }
  return request;
}

std::vector<Target> Tester::find_targets(const std::string& fault) {
  // A fault that shows in 3 runs of 10 hides from this many cases once in a thousand times.
  constexpr size_t cases_to_try = 20;
  constexpr int fewest_rounds = 2;
  std::vector<Target> targets;
  for (size_t tried = 0, round = 0; targets.empty() && (tried < cases_to_try || round < fewest_rounds);
       ++round) {
    const Report report = run(check_, round == 0);
    std::vector<CaseResult> failures = failures_by_cost(report, fault);
    std::erase_if(failures, [](const CaseResult& failure) { return failure.scenario == speed_scenario; });
    if (failures.empty() && report.count(Status::pass) + report.count(Status::fail) == 0) {
      throw bad_input("no case gave a verdict on the bad end. See why with gfxcheck check, or in {}.",
                      (folder_ / last_report_).string());
    }
    failures.resize(std::min(failures.size(), most_targets));
    for (const CaseResult& failure : failures) {
      Target& target =
          targets.emplace_back(Target{failure.id(), failure.device, FaultPin::of(failure, fault)});
      const auto model = std::ranges::find(report.models, failure.model, &ModelRecord::name);
      if (model != report.models.end() && !model->golden_file.empty()) {
        target.golden = model->golden_file.filename().string();
        write_file(folder_ / target.golden, MappedFile(model->golden_file).bytes());
      }
    }
    tried += report.cases.size();
  }
  return targets;
}

RunOutcome Tester::observe(const Target& target) {
  if (target.fault.kind == finding_class::slow) {
    return observe_speed(target);
  }
  const Report report = run(narrowed(target), /*shows_cases=*/false);
  const auto sought = std::ranges::find_if(report.cases, [&](const CaseResult& result) {
    return result.id() == target.case_id && (target.device.empty() || result.device == target.device);
  });
  if (sought != report.cases.end() && target.fault.shown_by(*sought)) {
    return {RunOutcome::Kind::fails, summary_of(*sought), last_report_};
  }
  // An engine that gets as far as another case has started.
  if (sought != report.cases.end() ? sought->status == Status::pass : target.case_id == start_case) {
    return {RunOutcome::Kind::passes, "", last_report_};
  }
  const std::string why = report.cases.empty()
                              ? "it has no such case."
                              : summary_of(sought != report.cases.end() ? *sought : report.cases.front());
  return {RunOutcome::Kind::untestable, why, last_report_};
}

std::variant<std::vector<CaseResult>, std::string> Tester::measure_speed(const Target* target) {
  CheckRequest request = target != nullptr ? narrowed(*target) : check_;
  request.suite = speed_suite;
  request.rounds = 1;
  request.tries_cpu = false;
  const Report report = run(request, /*shows_cases=*/false);
  const auto unmeasured =
      std::ranges::find_if(report.cases, [](const CaseResult& result) { return !result.speed; });
  if (report.cases.empty() || unmeasured != report.cases.end()) {
    return report.cases.empty() ? "it has no such case." : summary_of(*unmeasured);
  }
  return report.cases;
}

RunOutcome Tester::observe_speed(const Target& target) {
  constexpr size_t fewest_samples = 3;
  constexpr size_t most_samples = 12;
  std::vector<double> samples;
  while (samples.size() < most_samples) {
    const auto measured = measure_speed(&target);
    if (const auto* why = std::get_if<std::string>(&measured)) {
      return {RunOutcome::Kind::untestable, *why, last_report_};
    }
    samples.push_back(std::get<0>(measured).front().speed->rates.at(target.rate).median);
    const std::vector<double> threshold(samples.size(), target.threshold);
    const auto difference = samples.size() < fewest_samples
                                ? Comparison::Difference::none
                                : compare_rates(samples, threshold, most_samples).difference;
    if (difference != Comparison::Difference::none) {
      return {
          difference == Comparison::Difference::slower ? RunOutcome::Kind::fails : RunOutcome::Kind::passes,
          fmt::format("{:.4g} tokens a second, where {:.4g} is the line.", median_of(samples),
                      target.threshold),
          last_report_};
    }
  }
  return {RunOutcome::Kind::untestable,
          fmt::format("{:.4g} tokens a second is too near the line of {:.4g}.", median_of(samples),
                      target.threshold),
          last_report_};
}

}  // namespace gfxcheck::bisect
