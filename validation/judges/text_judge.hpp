#pragma once

#include "engine/engine.hpp"
#include "validation/finding.hpp"

// Generated text can't be compared token for token, because one near-tie changes all that follows.
// It is judged by what the reference thinks of the very tokens that the engine chose, so a model
// that really repeats itself passes.
namespace gfxcheck {

// The reference's log-probabilities at one generated position.
struct Opinion {
  float of_chosen = 0;
  float of_best = 0;
};

struct TextResult {
  std::string prompt;
  std::string text;
  // What the reference writes after the same prompt. It is made only if it disputes a token.
  std::string reference_text;
  size_t tokens = 0;
  // Tokens that the reference puts further below its own choice than rounding can explain.
  size_t disputed = 0;
};

size_t count_disputed(std::span<const Opinion> opinions, float logit_limit);

// There is one opinion for each generated token.
Findings judge_text(const Generation& generation, std::span<const Opinion> opinions, float logit_limit,
                    const TextResult& text);

}  // namespace gfxcheck
