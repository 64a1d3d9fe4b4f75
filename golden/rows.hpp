#pragma once

// How a golden stores one position's logits, and how an engine's are compared with that.
//
//   whole   = logit:f32{vocabulary}
//   compact = mean:f32 norm:f32 log_normaliser:f32 token:i32{128} logit:f32{128} sketch:f32{512}
//
// A compact row keeps the 128 likeliest tokens, in falling order. Its sketch adds each centred
// logit, with a fixed random sign, into bucket token % 512. The distance between two sketches
// estimates the distance between their rows, to about 3%.

#include <optional>
#include <span>

#include "engine/logits.hpp"
#include "support/bytes.hpp"

namespace gfxcheck {

enum class RowForm : uint32_t { whole, compact };

struct RowDifference {
  // The L2 distance between the mean-centred rows, over the golden's norm. It takes a whole row.
  std::optional<float> error;
  // The largest difference in any one centred logit, or in any one log-probability.
  float worst = 0;
  Token worst_token = 0;
  // Where the golden knows only that a token is unlikely, `expected` is its upper bound.
  float expected = 0;
  float actual = 0;
  float kl_divergence = 0;
  bool same_top = false;
};

class RowCodec {
public:
  // A compact row is never larger than a whole one: for a small vocabulary it becomes whole.
  RowCodec(RowForm form, int vocabulary);

  RowForm form() const { return form_; }
  int vocabulary() const { return vocabulary_; }
  size_t row_bytes() const;

  // The logits in all of these are finite, and `stored` is aligned for floats.
  void encode(std::span<const float> logits, std::span<std::byte> stored) const;
  RowDifference compare(Bytes stored, std::span<const float> logits) const;
  RowDifference compare(Bytes stored, std::span<const Likely> top) const;

  // The root mean square of the centred logits.
  float spread(Bytes stored) const;

private:
  RowForm form_;
  int vocabulary_;
};

}  // namespace gfxcheck
