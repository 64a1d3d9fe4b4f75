#pragma once

#include "causes/bisect/tester.hpp"

namespace gfxcheck::bisect {

// The search of one range. It saves the state after every run.
class Stage {
public:
  Stage(const std::string& name, SearchRange range, const BisectRequest& request, const CheckRequest& check,
        State& state, const fs::path& folder, Progress& progress);

  // Tests both ends and then searches. It fills in `before`, `suspects` and `confidence`.
  void run(Bisection& bisection);

private:
  void confirm_bad_end();
  void confirm_good_end();
  void choose_speed_target();
  std::vector<std::vector<CaseResult>> sample_speeds(size_t end);
  void require_ready(size_t end);
  [[noreturn]] void refuse_ends(bool good_end_fails);

  void test(size_t candidate);
  void record(size_t candidate, const RunOutcome& outcome);
  TriedCandidate results_of(size_t candidate) const;
  Advice advice() const;
  const std::string& name_of(size_t candidate) const { return range_.candidates[candidate].name; }

  SearchRange range_;
  const BisectRequest& request_;
  State& state_;
  std::vector<TriedCandidate>& tried_;
  fs::path folder_;
  Progress& progress_;
  Tester tester_;
  size_t good_end_;
  size_t bad_end_;
};

}  // namespace gfxcheck::bisect
