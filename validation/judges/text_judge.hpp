#pragma once

#include "engine/engine.hpp"
#include "report/case_result.hpp"

// Generated text can't be compared token for token, because one near-tie changes all that follows.
// It is judged by what the reference thinks of the very tokens that the engine chose, so a model
// that really repeats itself passes.
namespace gfxcheck {

// The reference's log-probabilities at one generated position.
struct ReferenceScore {
  float of_chosen = 0;
  float of_best = 0;
};

size_t count_disputed(std::span<const ReferenceScore> scores, float logit_limit);

// There is one score for each generated token.
Findings judge_text(const Generation& generation, std::span<const ReferenceScore> scores, float logit_limit,
                    const TextResult& text);

}  // namespace gfxcheck
