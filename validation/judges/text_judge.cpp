#include "validation/judges/text_judge.hpp"

#include <algorithm>
#include <cmath>

#include "diagnosis/logs/loops.hpp"

namespace gfxcheck {
namespace {

bool is_loop(std::string_view text) {
  constexpr size_t repeats = 4;
  constexpr size_t shortest = 12;
  const std::optional<Loop> loop = longest_loop(text, repeats);
  return loop && loop->length >= std::max(shortest, text.size() / 4);
}

Findings judge_probabilities(const Generation& generation, std::span<const ReferenceScore> scores,
                             float logit_limit) {
  for (size_t index = 0; index < generation.log_probabilities.size(); ++index) {
    const float off = std::abs(generation.log_probabilities[index] - scores[index].of_chosen);
    if (!(off <= logit_limit)) {
      return {{finding_class::wrong_logits,
               fmt::format("a log-probability is off by {:.2g}, limit {:.2g}, at generated token {}", off,
                           logit_limit, index + 1)}};
    }
  }
  return {};
}

}  // namespace

size_t count_disputed(std::span<const ReferenceScore> scores, float logit_limit) {
  return std::ranges::count_if(
      scores, [&](const ReferenceScore& score) { return !(score.of_best - score.of_chosen <= logit_limit); });
}

Findings judge_text(const Generation& generation, std::span<const ReferenceScore> scores, float logit_limit,
                    const TextResult& text) {
  if (!std::ranges::all_of(generation.log_probabilities, [](float value) { return std::isfinite(value); })) {
    return {{finding_class::non_finite, "NaN or infinity while generating"}};
  }
  if (text.disputed == 0) {
    return judge_probabilities(generation, scores, logit_limit);
  }
  const std::string count =
      fmt::format("the reference would not write {} of its {} tokens", text.disputed, text.tokens);
  // Splitting text again may not give the tokens that were chosen, so a few disputes prove nothing.
  const bool many = text.disputed * (generation.from_text ? 4 : 8) >= text.tokens && text.disputed > 1;
  if (is_loop(text.text) && (many || !is_loop(text.reference_text))) {
    return {{finding_class::looping, "the text repeats itself, and " + count}};
  }
  if (many) {
    return {{finding_class::gibberish, count}};
  }
  if (generation.from_text) {
    return {};
  }
  return {{finding_class::wrong_logits, count}};
}

}  // namespace gfxcheck
