#include "validation/speed/speed_runner.hpp"

#include "engine/factory.hpp"
#include "support/stopwatch.hpp"
#include "validation/judges/speed_judge.hpp"
#include "validation/speed/timed_session.hpp"

namespace gfxcheck {
namespace {

constexpr int usual_rounds = 3;
constexpr int compared_rounds = 8;
// A process repeats a short workload, and its median counts.
constexpr size_t most_passes = 5;
constexpr double seconds_of_passes = 0.5;

bool is_right(const CaseResult& result) {
  return result.status == Status::pass || result.reason == skip_reason::unproven;
}

// One engine's runs on one device.
class Contender {
public:
  Contender(const Engine& engine, const SpeedCase& job, const std::string& device, const Workload& workload,
            const CaseResult& blank)
      : rates(workload.rates()),
        samples(rates.size()),
        engine_(engine),
        expected_(job.expected),
        blank_(blank),
        scenario_(workload.spec(blank.settings).with_tokens(job.expected.golden->header().streams)),
        launch_{&job.model.gguf, {device}, blank.settings, scenario_.length()} {}

  // In a fresh process, since one process can be slower than the next for all its life.
  bool run_round() {
    TimedSession session(engine_.open(launch_));
    // The first pass loads the model and compiles shaders.
    if (!run_pass(session)) {
      return false;
    }
    std::vector<std::vector<double>> passes(rates.size());
    const Stopwatch stopwatch;
    do {
      if (!run_pass(session)) {
        return false;
      }
      for (size_t index = 0; index < rates.size(); ++index) {
        passes[index].push_back(rates[index].tokens / session.seconds_in(phase_of(rates[index])));
      }
    } while (passes.front().size() < most_passes && stopwatch.seconds() < seconds_of_passes);
    for (size_t index = 0; index < rates.size(); ++index) {
      samples[index].push_back(median_of(passes[index]));
      rates[index].median = median_of(samples[index]);
    }
    work = session.work();
    return true;
  }

  std::vector<Rate> rates;
  // For each rate, one from each round.
  std::vector<std::vector<double>> samples;
  std::optional<Work> work;
  CaseResult last;

private:
  bool run_pass(Session& session) {
    last = blank_;
    run_case(session, launch_, scenario_, expected_, last);
    return is_right(last);
  }

  const Engine& engine_;
  GoldenAndReference expected_;
  CaseResult blank_;
  Scenario scenario_;
  Launch launch_;
};

void add_cpu_rates(const Engine& engine, const SpeedCase& job, const CaseResult& blank, CaseResult& result) {
  Contender cpu(engine, job, std::string(cpu_device), job.workload.brief(), blank);
  if (!cpu.run_round()) {
    result.findings.push_back(warning(finding_class::weak_evidence,
                                      "The build's speed on the CPU is not known. " + summary_of(cpu.last)));
    return;
  }
  for (size_t index = 0; index < cpu.rates.size(); ++index) {
    result.speed->rates[index].on_cpu = cpu.rates[index].median;
  }
}

}  // namespace

void run_speed_case(const Engine& engine, const SpeedRequest& request, const SpeedCase& job,
                    CaseResult& result) {
  const CaseResult blank = result;
  Contender own(engine, job, job.device.name, job.workload, blank);
  std::optional<Contender> other;
  if (request.against != nullptr) {
    other.emplace(*request.against, job, job.device.name, job.workload, blank);
  }
  const int rounds = request.rounds != 0 ? request.rounds : (other ? compared_rounds : usual_rounds);
  bool right = true;
  bool other_right = other.has_value();
  for (int round = 0; round < rounds && right; ++round) {
    // They take turns to go first, so that a machine that warms up or slows down favours neither.
    other_right = other_right && (round % 2 == 0 || other->run_round());
    right = own.run_round();
    other_right = other_right && right && (round % 2 == 1 || other->run_round());
  }
  result = own.last;
  if (!right) {
    return;
  }
  result.runs = rounds;
  const Work work = own.work.value_or(Work{});
  Speed& speed = result.speed.emplace(
      Speed{own.rates, rounds, work.device_bytes,
            job.device.name != cpu_device ? work.cpu_operations : std::vector<std::string>(),
            bytes_read_per_token(job.model.gguf)});
  for (size_t index = 0; other_right && index < speed.rates.size(); ++index) {
    speed.rates[index].comparison = compare_rates(own.samples[index], other->samples[index], job.comparisons);
  }
  if (job.device.name != cpu_device && request.tries_cpu) {
    speed.bandwidth = request.bandwidth_of ? request.bandwidth_of(job.device) : std::nullopt;
    add_cpu_rates(engine, job, blank, result);
  }
  append(result.findings, judge_speed(speed, job.device, result.settings, !job.model.seed));
  if (has_fault(result.findings)) {
    result.status = Status::fail;
    result.reason.clear();
  } else if (other && !other_right) {
    result.status = Status::error;
    result.detail = "The other build has no speed to compare with. " + summary_of(other->last) +
                    " Check that build by itself.";
    result.log = other->last.log;
  }
}

std::optional<double> measure_bandwidth_of(const Device& device, const Engine& control) {
  for (const Device& each : devices_like(device, control.info())) {
    const auto measured = control.probes(each.name)->bandwidth();
    if (const auto* rate = std::get_if<double>(&measured)) {
      return *rate;
    }
  }
  return std::nullopt;
}

}  // namespace gfxcheck
