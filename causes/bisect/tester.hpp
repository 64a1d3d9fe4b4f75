#pragma once

#include "causes/bisect/search_range.hpp"
#include "causes/bisect/state.hpp"

namespace gfxcheck::bisect {

struct RunOutcome {
  enum class Kind { passes, fails, untestable };
  Kind kind = Kind::untestable;
  std::string detail;
  std::string report;
};

// Runs checks on a range's candidates, and makes each ready only when it is not the last one used.
class Tester {
public:
  Tester(const SearchRange& range, CheckRequest check, State& state, fs::path folder, Progress& progress)
      : range_(range),
        check_(std::move(check)),
        state_(state),
        folder_(std::move(folder)),
        progress_(progress) {}

  // Why it can't be tested, if it can't.
  std::optional<std::string> prepare(size_t candidate);

  // These three are of the candidate that is ready.
  // What the user's whole check finds, the cheapest first. Each one's golden is copied into the folder.
  std::vector<Target> find_targets(const std::string& fault);
  RunOutcome observe(const Target& target);
  // Its case, or with no target every speed case, from one process each. Else why there is no speed.
  std::variant<std::vector<CaseResult>, std::string> measure_speed(const Target* target);

private:
  Report run(const CheckRequest& request, bool shows_cases);
  CheckRequest narrowed(const Target& target) const;
  RunOutcome observe_speed(const Target& target);

  const SearchRange& range_;
  CheckRequest check_;
  State& state_;
  fs::path folder_;
  Progress& progress_;
  std::optional<size_t> prepared_;
  std::optional<std::string> obstacle_;
  std::string last_report_;
};

}  // namespace gfxcheck::bisect
