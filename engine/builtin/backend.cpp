#include "engine/builtin/backend.hpp"

#include "engine/logits.hpp"

namespace gfxcheck {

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
