#include "validation/generation_check.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "model/tokenizer.hpp"
#include "validation/judges/logit_judge.hpp"
#include "validation/judges/text_judge.hpp"

namespace gfxcheck {
namespace {

// For a model whose tokenizer we lack, it joins the vocabulary's pieces as they are.
class Speller {
public:
  explicit Speller(const Metadata& metadata) : metadata_(metadata), tokenizer_(Tokenizer::of(metadata)) {}

  std::string spell(const Tokens& tokens) const {
    if (tokenizer_) {
      return tokenizer_->decode(tokens);
    }
    const std::vector<std::string_view> pieces = metadata_.texts("tokenizer.ggml.tokens");
    std::string text;
    for (const Token token : tokens) {
      text += token < std::ssize(pieces) ? replace_all(pieces[token], "▁", " ") : fmt::format("[{}]", token);
    }
    return text;
  }

  Tokens until_end(const Tokens& tokens) const {
    const auto ends_text = [&](Token token) {
      return tokenizer_ ? tokenizer_->ends_text(token)
                        : token == metadata_.count("tokenizer.ggml.eos_token_id");
    };
    return {tokens.begin(), std::ranges::find_if(tokens, ends_text)};
  }

private:
  const Metadata& metadata_;
  std::unique_ptr<Tokenizer> tokenizer_;
};

// What the reference makes of each generated token. Where the engine may have chosen another token that
// prints the same, `generation` gets the one whose log-probability is nearer to what the engine told.
std::optional<Failure> ask_reference(Reference& reference, Generation& generation,
                                     std::vector<ReferenceScore>& scores, Tokens& choices) {
  for (bool swapped = true; swapped;) {
    Stream stream{generation.prompt};
    for (const Token token : generation.tokens) {
      stream.positions.push_back(static_cast<int>(stream.tokens.size()) - 1);
      stream.tokens.push_back(token);
    }
    scores.clear();
    choices.clear();
    swapped = false;
    const auto on_row = [&](size_t row, std::span<const float> logits) {
      const float normaliser = log_normaliser(logits);
      const Likely choice = most_likely(logits);
      scores.push_back({logits[generation.tokens[row]] - normaliser, choice.log_probability});
      choices.push_back(choice.token);
      const auto gap = [&](Token token) {
        return std::abs(logits[token] - normaliser - generation.log_probabilities[row]);
      };
      // The rows after a swap are for the wrong token, so they decide nothing.
      if (!swapped && generation.lookalikes.contains(row)) {
        const Token lookalike = generation.lookalikes.extract(row).mapped();
        swapped = gap(lookalike) < gap(generation.tokens[row]);
        generation.tokens[row] = swapped ? lookalike : generation.tokens[row];
      }
    };
    if (auto failure = reference.evaluate({stream}, on_row)) {
      return failure;
    }
  }
  return std::nullopt;
}

// Up to the first token on which the two differ, `choices` already has it. The rest is slow to compute.
Tokens reference_continuation(Reference& reference, const Generation& generation, const Tokens& choices,
                              bool is_disputed) {
  constexpr size_t enough_to_read = 32;
  constexpr size_t after_near_tie = 4;
  Tokens own(choices.begin(), std::ranges::mismatch(choices, generation.tokens).in1);
  const size_t wanted = is_disputed ? std::max(enough_to_read, choices.size())
                                    : std::min(own.size() + after_near_tie, choices.size());
  if (own.size() < wanted) {
    Tokens so_far = generation.prompt;
    so_far.insert(so_far.end(), own.begin(), own.end());
    std::ranges::copy(reference.generate(so_far, static_cast<int>(wanted - own.size())),
                      std::back_inserter(own));
  }
  return own;
}

}  // namespace

std::optional<Failure> judge_generation(Generation generation, const Launch& launch,
                                        const GoldenAndReference& expected, CaseResult& result) {
  if (generation.prompt.empty() || !launch.model->has_tokens(generation.prompt) ||
      !launch.model->has_tokens(generation.tokens)) {
    return Failure{Failure::Kind::harness, "can't read the engine's tokens, which are not this model's"};
  }
  std::vector<ReferenceScore> scores;
  Tokens choices;
  // A reference uses all the cores, and is not made for two threads.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  if (auto failure = ask_reference(*expected.reference, generation, scores, choices)) {
    return failure;
  }
  const Speller speller(launch.model->metadata());
  const float limit = widest_logit_limit(*expected.golden, launch.settings.kv);
  // Only the end of a long prompt is worth reading.
  const ptrdiff_t unshown = std::max<ptrdiff_t>(0, std::ssize(generation.prompt) - 64);
  TextResult text{
      .prompt = (unshown > 0 ? "..." : "") +
                speller.spell(Tokens(generation.prompt.begin() + unshown, generation.prompt.end())),
      .text = speller.spell(generation.tokens),
      .tokens = generation.tokens.size(),
      .disputed = count_disputed(scores, limit)};
  Tokens own;
  if (text.disputed > 0 || result.is_own_prompt()) {
    own = reference_continuation(*expected.reference, generation, choices, text.disputed > 0);
    text.reference_text = speller.spell(own);
  }
  append(result.findings, judge_text(generation, scores, limit, text));
  // What a model writes after the end of its reply was judged too, but would only confuse the user.
  if (result.is_own_prompt() && text.disputed == 0) {
    text.text = speller.spell(speller.until_end(generation.tokens));
    text.reference_text = speller.spell(speller.until_end(own));
  }
  result.texts.push_back(std::move(text));
  return std::nullopt;
}

}  // namespace gfxcheck
