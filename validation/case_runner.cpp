#include "validation/case_runner.hpp"

#include <algorithm>
#include <deque>

#include "diagnosis/logs/log_reader.hpp"
#include "support/sha256.hpp"
#include "validation/generation_check.hpp"
#include "validation/judges/failure_judge.hpp"
#include "validation/judges/logit_judge.hpp"
#include "validation/judges/work_judge.hpp"

namespace gfxcheck {
namespace {

// Hands each row to its phase's judge, and keeps count of what is still owed.
class JudgingCapture : public Capture {
public:
  JudgingCapture(const Golden* golden, KvType cache) : golden_(golden), cache_(cache) {}

  void begin(const Scenario& scenario) override {
    *this = JudgingCapture(golden_, cache_);
    std::map<std::string, size_t> phases;
    judge_of_step_.resize(scenario.steps.size());
    for (size_t index = 0; index < scenario.steps.size(); ++index) {
      if (const auto* generate = std::get_if<step::Generate>(&scenario.steps[index])) {
        owed_ += std::ssize(generate->prompts);
      }
      const auto* decode = std::get_if<step::Decode>(&scenario.steps[index]);
      if (decode == nullptr || decode->phase.empty()) {
        continue;
      }
      for (const Segment& segment : decode->segments) {
        owed_ += segment.outputs;
      }
      if (phases.emplace(decode->phase, judges.size()).second) {
        judges.emplace_back(decode->phase, golden_, cache_);
      }
      judge_of_step_[index] = phases[decode->phase];
    }
  }

  void row(const RowPlace& place, std::span<const float> logits) override {
    digest.update(std::as_bytes(logits));
    take(place).add(place, logits);
  }
  void top_of_row(const RowPlace& place, std::span<const Likely> top) override {
    digest.update(std::as_bytes(top));
    take(place).add(place, top);
  }

  void generated(const Generation& generation) override {
    // An engine that writes nothing has shown nothing.
    owed_ -= generation.tokens.empty() ? 0 : 1;
    digest.update(std::as_bytes(std::span(generation.tokens)));
    digest.update(std::as_bytes(std::span(generation.log_probabilities)));
    generations.push_back(generation);
  }

  bool complete() const { return owed_ == 0 && (!judges.empty() || !generations.empty()); }

  // Text is held to the noise of the golden's first rows, which every prompt starts with.
  bool too_noisy() const {
    return std::ranges::any_of(judges, &LogitJudge::too_noisy) ||
           (!generations.empty() && golden_ != nullptr && limits_at(*golden_, cache_, 0).too_noisy);
  }

  std::deque<LogitJudge> judges;
  std::vector<Generation> generations;
  Sha256 digest;

private:
  LogitJudge& take(const RowPlace& place) {
    --owed_;
    return judges.at(judge_of_step_.at(place.step));
  }

  const Golden* golden_;
  KvType cache_;
  std::vector<size_t> judge_of_step_;
  ptrdiff_t owed_ = 0;
};

void conclude(const Outcome& outcome, const Launch& launch, const JudgingCapture& capture,
              CaseResult& result) {
  if (outcome.work) {
    append(result.findings, judge_work(*outcome.work, launch));
    result.evidence = evidence_of(*outcome.work, launch);
    result.operations = outcome.work->operations;
    std::erase_if(result.operations,
                  [&](const auto& entry) { return std::ranges::count(launch.devices, entry.first) == 0; });
  }
  if (outcome.last_rows_only) {
    result.findings.push_back(
        warning(finding_class::last_token_only,
                "This build caps its outputs, so only each batch's last token was compared."));
  }
  if (outcome.regrouped) {
    result.findings.push_back(
        warning(finding_class::weak_evidence,
                "The server regrouped some batches, so other kernels may have computed them."));
  }
  result.status = Status::pass;
  if (has_fault(result.findings)) {
    result.status = Status::fail;
    append(result.findings, read_log(outcome.log));
  } else if (!capture.complete()) {
    result.status = Status::error;
    result.detail =
        "The engine finished without giving all that was asked for. Read its log, and report this.";
  } else if (capture.too_noisy()) {
    skip(result, skip_reason::too_noisy,
         "Legitimate rounding moves this model's logits as far as a fault would. Check another model.");
  } else if (!outcome.work) {
    skip(result, skip_reason::unproven, "The results are right, but nothing shows that a GPU computed them.");
  } else if (result.evidence->share == 0) {
    skip(result, skip_reason::unproven,
         "The results are right, but the CPU multiplied by all the layers' weights. Let the GPU have some "
         "layers: raise -ngl, or narrow -ot.");
  }
  if (result.status == Status::fail || result.status == Status::error) {
    result.log = outcome.log;
  }
}

}  // namespace

void run_case(Session& session, const Launch& launch, const Scenario& scenario,
              const GoldenAndReference& expected, CaseResult& result) {
  JudgingCapture capture(expected.golden, launch.settings.kv);
  const Outcome outcome = session.run(scenario, capture);
  for (const LogitJudge& judge : capture.judges) {
    if (const PhaseResult phase = judge.result(); phase.rows > 0) {
      result.phases.push_back(phase);
      append(result.findings, judge.findings());
    }
  }
  std::optional<Failure> reference_failure;
  for (const Generation& generation : capture.generations) {
    if (expected.golden != nullptr && !generation.tokens.empty() && !reference_failure) {
      reference_failure = judge_generation(generation, launch, expected, result);
    }
  }
  // Non-finite comes first, since it explains whatever else is wrong.
  std::ranges::stable_partition(
      result.findings, [](const Finding& finding) { return finding.kind == finding_class::non_finite; });
  if (outcome.failure) {
    judge_failure(*outcome.failure, result);
  } else if (reference_failure && !has_fault(result.findings)) {
    judge_reference_failure(*reference_failure, result);
  } else {
    conclude(outcome, launch, capture, result);
  }
  if (!outcome.failure && result.has_comparisons()) {
    result.logits_sha256 = capture.digest.finish();
  }
  result.runs = 1;
  result.failed_runs = result.status == Status::fail ? 1 : 0;
}

void run_repeatedly(const Engine& engine, const Launch& launch, const Scenario& scenario,
                    const GoldenAndReference& expected, int runs, CaseResult& result) {
  const CaseResult blank = result;
  int judged = 0;
  int failed = 0;
  while (judged < runs) {
    CaseResult run = blank;
    run_case(*engine.open(launch), launch, scenario, expected, run);
    if (failed == 0) {
      result = run;
    }
    // A run with no verdict is neither right nor wrong, so it must not make a failure look intermittent.
    if (run.status != Status::pass && run.status != Status::fail && run.reason != skip_reason::unproven) {
      break;
    }
    ++judged;
    failed += run.failed_runs;
    // A hang is too slow to repeat.
    if (std::ranges::count(run.findings, finding_class::timeout, &Finding::kind) != 0) {
      break;
    }
  }
  result.runs = std::max(judged, 1);
  result.failed_runs = failed;
  if (failed > 0 && failed < judged) {
    result.findings.push_back(
        {finding_class::nondeterministic, fmt::format("wrong in {} of {} runs", failed, judged)});
  }
}

void repeat_on_cpu_if_wrong(const Engine& engine, const Launch& launch, const Scenario& scenario,
                            const GoldenAndReference& expected, CaseResult& result) {
  const Words faults = classes_of(result.findings, Severity::fault);
  // The CPU is slower than a GPU, and has other memory, so these would show nothing there.
  const auto is_about_resources = [](const std::string& kind) {
    return kind == finding_class::timeout || kind == finding_class::out_of_memory;
  };
  if (result.status != Status::fail || launch.devices.front() == cpu_device ||
      std::ranges::any_of(faults, is_about_resources)) {
    return;
  }
  Launch on_cpu = launch;
  on_cpu.devices = {std::string(cpu_device)};
  on_cpu.settings.placement = Placement::one_device;
  CaseResult repeated;
  run_case(*engine.open(on_cpu), on_cpu, scenario, expected, repeated);
  if (std::ranges::find_first_of(faults, classes_of(repeated.findings, Severity::fault)) != faults.end()) {
    result.findings.push_back(warning(
        finding_class::fails_on_cpu,
        fmt::format(
            "{} also fails on the CPU, so the fault is in the engine, and not in the GPU or its driver.",
            result.model),
        "Report it to the engine's makers, or try another build."));
  }
}

}  // namespace gfxcheck
