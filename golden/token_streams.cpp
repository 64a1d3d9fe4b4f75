#include "golden/token_streams.hpp"

#include <algorithm>

#include "embedded/prose_txt.hpp"
#include "model/tokenizer.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace gfxcheck {

Tokens random_stream(const Gguf& model, uint64_t seed, int index, int length) {
  Random random(seed, fmt::format("stream {}", index));
  Tokens tokens(length);
  std::ranges::generate(tokens, [&] { return static_cast<Token>(random.below(model.vocabulary_size())); });
  if (const auto start = model.metadata().count("tokenizer.ggml.bos_token_id");
      start && *start < model.vocabulary_size() && length > 0) {
    tokens.front() = *start;
  }
  return tokens;
}

Tokens prose_stream(const Gguf& model, int index, int length) {
  const std::unique_ptr<Tokenizer> tokenizer = Tokenizer::of(model.metadata());
  if (!tokenizer) {
    return random_stream(model, 0, index, length);
  }
  std::vector<std::string> paragraphs =
      split(replace_all(replace_all(embedded::prose_txt, "\n\n", "|"), "\n", " "), "|");
  std::ranges::rotate(paragraphs, paragraphs.begin() + index % std::ssize(paragraphs));
  const auto start_tokens = std::ssize(tokenizer->encode(""));
  Random random(0, "prose");
  Tokens tokens;
  // Once the text runs out it comes again in another order, which a model must look far back to use.
  for (size_t next = 0; std::ssize(tokens) < length; ++next) {
    if (next == paragraphs.size()) {
      random.shuffle(paragraphs);
      next = 0;
    }
    const Tokens paragraph = tokenizer->encode(trim(paragraphs[next]) + "\n");
    if (std::ssize(paragraph) <= start_tokens) {
      // The vocabulary can't spell English, so the stream would never grow.
      return random_stream(model, 0, index, length);
    }
    tokens.insert(tokens.end(), paragraph.begin() + (tokens.empty() ? 0 : start_tokens), paragraph.end());
  }
  tokens.resize(length);
  for (Token& token : tokens) {
    token = std::min(token, model.vocabulary_size() - 1);
  }
  return tokens;
}

}  // namespace gfxcheck
