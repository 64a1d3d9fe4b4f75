#include "engine/builtin/backend.hpp"

#include "engine/logits.hpp"

namespace gfxcheck {

void look_up(const op::Embed& embed, Token token, std::span<float> row) {
  if (token < 0 || std::cmp_greater_equal(token, embed.table->rows())) {
    throw bad_input("token {} is not in the model's embeddings, so the file is damaged. Convert it again.",
                    token);
  }
  embed.table->decode_rows(token, 1, row.data());
  for (float& value : row) {
    value *= embed.scale;
  }
}

void generate_greedily(Backend& backend, const Tokens& prompt, const std::function<bool(Token)>& wants_more) {
  Segment segment{.tokens = prompt, .outputs = 1};
  do {
    Token next = 0;
    backend.decode({segment},
                   [&](int, int, std::span<const float> logits) { next = most_likely(logits).token; });
    segment = {.position = segment.end(), .tokens = {next}, .outputs = 1};
  } while (wants_more(segment.tokens.front()));
}

}  // namespace gfxcheck
