#include "causes/bisect/stage.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "report/report_folder.hpp"
#include "support/text.hpp"

namespace gfxcheck::bisect {
namespace {

// Enough failures of the bad end to know roughly how often the fault shows.
constexpr int failures_wanted = 4;
constexpr int most_runs_of_bad_end = 30;
constexpr int speed_samples = 6;

}  // namespace

Stage::Stage(const std::string& name, SearchRange range, const BisectRequest& request,
             const CheckRequest& check, State& state, const fs::path& folder, Progress& progress)
    : range_(std::move(range)),
      request_(request),
      state_(state),
      tried_(state.stages[name]),
      folder_(folder),
      progress_(progress),
      tester_(range_, check, state, folder, progress),
      good_end_(request.finds_fix ? range_.candidates.size() - 1 : 0),
      bad_end_(request.finds_fix ? 0 : range_.candidates.size() - 1) {}

TriedCandidate Stage::results_of(size_t candidate) const {
  const Candidate& named = range_.candidates[candidate];
  const auto found = std::ranges::find(tried_, named.name, &TriedCandidate::name);
  return found != tried_.end()
             ? *found
             : TriedCandidate{
                   named.name, named.subject, {.skipped = !named.obstacle.empty()}, named.obstacle};
}

Advice Stage::advice() const {
  std::vector<Tally> tallies(range_.candidates.size());
  for (size_t candidate = 0; candidate < tallies.size(); ++candidate) {
    tallies[candidate] = results_of(candidate).tally;
  }
  const std::string& kind = state_.target->fault.kind;
  // Each verdict on speed is already made of many runs.
  return advise(range_.parents, tallies,
                {request_.finds_fix, request_.confidence, kind == finding_class::slow});
}

void Stage::record(size_t candidate, const RunOutcome& outcome) {
  auto found = std::ranges::find(tried_, name_of(candidate), &TriedCandidate::name);
  TriedCandidate& known = found != tried_.end() ? *found : tried_.emplace_back(results_of(candidate));
  known.tally.passes += outcome.kind == RunOutcome::Kind::passes ? 1 : 0;
  known.tally.failures += outcome.kind == RunOutcome::Kind::fails ? 1 : 0;
  // Too few passes say nothing, once no more can be had.
  if (outcome.kind == RunOutcome::Kind::untestable && known.tally.failures == 0) {
    known.tally = {.skipped = true};
  }
  if (known.tally.failures == 0 || outcome.kind == RunOutcome::Kind::fails) {
    known.detail = outcome.detail;
    known.report = outcome.report;
  }
  state_.save(folder_);
}

void Stage::test(size_t candidate) {
  const std::optional<std::string> obstacle = tester_.prepare(candidate);
  record(candidate, obstacle ? RunOutcome{.detail = *obstacle} : tester_.observe(*state_.target));
}

void Stage::require_ready(size_t end) {
  progress_.note(fmt::format("Testing the {} end, {}.", end == good_end_ ? "good" : "bad", name_of(end)));
  if (const std::optional<std::string> obstacle = tester_.prepare(end)) {
    throw bad_input("the end {} can't be tested: {} Both ends must run, so mend it or give another.",
                    name_of(end), *obstacle);
  }
}

// What the ends showed is forgotten, so that the same command can be tried again.
void Stage::refuse_ends(bool good_end_fails) {
  const bool bad_end_fails = results_of(bad_end_).tally.failures > 0;
  const std::string good = name_of(good_end_);
  const std::string bad = name_of(bad_end_);
  const TriedCandidate other = results_of(good_end_);
  tried_.clear();
  std::erase_if(state_.stages, [](const auto& stage) { return stage.second.empty(); });
  state_.finished = state_.stages.empty();
  state_.save(folder_);
  if (!bad_end_fails && good_end_fails) {
    throw bad_input("the ends are swapped: {} fails and {} does not. Swap them, or {} --find-fix.", good, bad,
                    request_.finds_fix ? "leave out" : "add");
  }
  if (!bad_end_fails) {
    throw bad_input(
        "both ends are good: {} does not show the fault. Find a failing case with gfxcheck check, and give "
        "the same options.",
        bad);
  }
  if (good_end_fails) {
    throw bad_input("both ends are bad: {} fails too. Start from {} one.", good,
                    request_.finds_fix ? "a newer" : "an older");
  }
  throw bad_input("the end {} can't be tested: {} Both ends must run, so mend it or give another.", good,
                  other.detail);
}

void Stage::confirm_bad_end() {
  if (!state_.target) {
    require_ready(bad_end_);
    std::vector<Target> targets = tester_.find_targets(request_.fault);
    if (targets.empty()) {
      require_ready(good_end_);
      refuse_ends(!tester_.find_targets(request_.fault).empty());
    }
    state_.target = targets.front();
    state_.fallbacks.assign(targets.begin() + 1, targets.end());
    record(bad_end_, {RunOutcome::Kind::fails});
    progress_.note(fmt::format("Seeking {} in {}.", state_.target->fault.kind, state_.target->case_id));
  } else if (results_of(bad_end_).tally.failures == 0) {
    require_ready(bad_end_);
  }
  const std::string& kind = state_.target->fault.kind;
  const bool is_slow = kind == finding_class::slow;
  const int wanted = is_slow ? 1 : (kind == finding_class::timeout ? 2 : failures_wanted);
  for (int runs = results_of(bad_end_).tally.passes;
       runs < (is_slow ? 1 : most_runs_of_bad_end) && results_of(bad_end_).tally.failures < wanted; ++runs) {
    test(bad_end_);
  }
  if (results_of(bad_end_).tally.failures == 0) {
    refuse_ends(false);
  }
}

void Stage::confirm_good_end() {
  while (results_of(good_end_).tally.passes == 0) {
    require_ready(good_end_);
    test(good_end_);
    if (results_of(good_end_).tally.passes > 0) {
      break;
    }
    // A case that never worked does not hide one that broke.
    if (state_.fallbacks.empty()) {
      refuse_ends(results_of(good_end_).tally.failures > 0);
    }
    state_.target = state_.fallbacks.front();
    state_.fallbacks.erase(state_.fallbacks.begin());
    tried_.clear();
    record(bad_end_, {RunOutcome::Kind::fails});
    progress_.note(fmt::format("That case does not pass there. Seeking {} in {}.", state_.target->fault.kind,
                               state_.target->case_id));
  }
  state_.fallbacks.clear();
}

std::vector<std::vector<CaseResult>> Stage::sample_speeds(size_t end) {
  require_ready(end);
  std::vector<std::vector<CaseResult>> samples;
  while (samples.size() < speed_samples) {
    auto measured = tester_.measure_speed(nullptr);
    if (const auto* why = std::get_if<std::string>(&measured)) {
      throw bad_input("the end {} has no speed: {} Both ends must be right, so give another.", name_of(end),
                      *why);
    }
    samples.push_back(std::get<0>(std::move(measured)));
  }
  return samples;
}

// The rate that differs most surely, with the line half-way between the ends.
void Stage::choose_speed_target() {
  const auto bad = sample_speeds(bad_end_);
  const auto good = sample_speeds(good_end_);
  const size_t cases = std::min(bad.front().size(), good.front().size());
  double surest = 1;
  bool swapped = false;
  for (size_t index = 0; index < cases; ++index) {
    const CaseResult& result = bad.front()[index];
    for (size_t rate = 0; rate < result.speed->rates.size(); ++rate) {
      const auto rates_in = [&](const std::vector<std::vector<CaseResult>>& samples) {
        std::vector<double> rates(samples.size());
        std::ranges::transform(samples, rates.begin(), [&](const auto& sample) {
          return sample.at(index).speed->rates.at(rate).median;
        });
        return rates;
      };
      const Comparison comparison =
          compare_rates(rates_in(bad), rates_in(good), cases * result.speed->rates.size());
      swapped = swapped || comparison.difference == Comparison::Difference::faster;
      if (comparison.difference == Comparison::Difference::slower && comparison.highest < surest) {
        surest = comparison.highest;
        const double slow = median_of(rates_in(bad));
        const double fast = median_of(rates_in(good));
        state_.target = {result.id(), result.device, {finding_class::slow}, "", rate, std::sqrt(slow * fast)};
        tried_.clear();
        const std::string& phase = result.speed->rates[rate].phase;
        record(bad_end_,
               {RunOutcome::Kind::fails, fmt::format("{} runs at {:.4g} tokens a second.", phase, slow)});
        record(good_end_,
               {RunOutcome::Kind::passes, fmt::format("{} runs at {:.4g} tokens a second.", phase, fast)});
      }
    }
  }
  if (!state_.target) {
    refuse_ends(swapped);
  }
}

void Stage::run(Bisection& bisection) {
  // Our own build may differ in speed from a release, so each stage draws its own line.
  if (request_.fault == finding_class::slow && (tried_.size() < 2 || !state_.target)) {
    state_.target.reset();
    choose_speed_target();
  }
  confirm_bad_end();
  confirm_good_end();
  Advice now = advice();
  for (std::optional<size_t> last = good_end_; now.next; now = advice()) {
    if (std::exchange(last, now.next) != now.next) {
      progress_.note(fmt::format("{} left, about {}. Testing {} {}", now.suspects.size(),
                                 counted(std::bit_width(now.suspects.size() - 1), "step"), name_of(*now.next),
                                 range_.candidates[*now.next].subject));
    }
    test(*now.next);
    if (const TriedCandidate known = results_of(*now.next); known.tally.skipped) {
      progress_.note("Skipped: " + known.detail);
    }
  }
  if (const Tally good = results_of(good_end_).tally; good.failures > 0 || good.skipped) {
    refuse_ends(good.failures > 0);
  }
  if (now.suspects.empty()) {
    throw trouble(
        "no one change explains these results, so the fault comes from several. See {}, and search a shorter "
        "stretch.",
        (folder_ / bisection_state_file).string());
  }
  bisection.confidence = now.confidence;
  bisection.suspects.clear();
  std::ranges::transform(now.suspects, std::back_inserter(bisection.suspects),
                         [&](size_t suspect) { return results_of(suspect); });
  const std::vector<bool> history = history_of(range_.parents, now.suspects.front());
  size_t before = now.suspects.front() - 1;
  while (before > 0 &&
         (!history[before] || results_of(before).tally.passes + results_of(before).tally.failures == 0)) {
    --before;
  }
  bisection.before = results_of(before);
}

}  // namespace gfxcheck::bisect
