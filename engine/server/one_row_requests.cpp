#include "engine/server/one_row_requests.hpp"

#include <algorithm>
#include <utility>

namespace gfxcheck::server {
namespace {

// A request gives one row. So a prompt whose rows are all wanted is first sent cut short, at
// enough lengths for a median. None is so short that the engine would take it for decoding.
Scenario with_shorter_prompts(Scenario scenario) {
  constexpr int shortest = 9;
  constexpr int longest_worth_repeating = 512;
  constexpr int extra_rows = 7;
  std::vector<Step> steps;
  for (const Step& step : scenario.steps) {
    const auto* decode = std::get_if<step::Decode>(&step);
    if (decode != nullptr && decode->segments.size() == 1) {
      const Segment& whole = decode->segments.front();
      const int first = std::max(shortest, whole.end() - whole.outputs + 1);
      const bool is_cut =
          whole.position == 0 && whole.end() <= longest_worth_repeating && whole.end() - first >= extra_rows;
      for (int index = 0; is_cut && index < extra_rows; ++index) {
        steps.emplace_back(
            step::Decode{decode->phase, {whole.part(0, first + index * (whole.end() - first) / extra_rows)}});
      }
    }
    steps.push_back(step);
  }
  scenario.steps = std::move(steps);
  return scenario;
}

}  // namespace

Scenario as_one_row_requests(const Scenario& scenario) {
  return with_last_rows_only(with_shorter_prompts(scenario));
}

const Tokens& Histories::continue_with(const Segment& segment) {
  Tokens& history = tokens_[segment.sequence];
  history.resize(segment.position);
  history.insert(history.end(), segment.tokens.begin(), segment.tokens.end());
  return history;
}

std::optional<Failure> Histories::refusal_of(const step::Forget& step) {
  if (std::cmp_less(step.end, tokens_[step.sequence].size())) {
    return Failure{Failure::Kind::unsupported, "cannot drop tokens from the middle of a sequence"};
  }
  return std::nullopt;
}

}  // namespace gfxcheck::server
