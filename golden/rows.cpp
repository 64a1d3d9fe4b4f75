#include "golden/rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "engine/exponential.hpp"
#include "support/parallel.hpp"

namespace gfxcheck {
namespace {

using Row = std::span<const float>;

constexpr size_t top_count = 128;
constexpr size_t bucket_count = 512;
using Sketch = std::array<float, bucket_count>;

struct CompactRow {
  float mean;
  float norm;
  float log_normaliser;
  std::array<Token, top_count> tokens;
  std::array<float, top_count> logits;
  Sketch sketch;
};

Row whole_row(Bytes stored) {
  return {reinterpret_cast<const float*>(stored.data()), stored.size() / sizeof(float)};
}

// Sums are in double, so that logits near float's limit give a large error and not NaN.
// NOLINTBEGIN(modernize-loop-convert): OpenMP wants an index.
GFXCHECK_VECTORISED float mean_of(Row row) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < row.size(); ++i) {
    sum += row[i];
  }
  return static_cast<float>(sum / static_cast<double>(row.size()));
}

GFXCHECK_VECTORISED float norm_of(Row row, float mean) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < row.size(); ++i) {
    const double centred = static_cast<double>(row[i]) - mean;
    sum += centred * centred;
  }
  return static_cast<float>(std::sqrt(sum));
}
// NOLINTEND(modernize-loop-convert)

// Of row - other - shift.
GFXCHECK_VECTORISED float distance(Row row, Row other, float shift) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < row.size(); ++i) {
    const double difference = static_cast<double>(row[i]) - other[i] - shift;
    sum += difference * difference;
  }
  return static_cast<float>(std::sqrt(sum));
}

GFXCHECK_VECTORISED float kl_divergence(Row golden, Row row) {
  const float golden_normaliser = log_normaliser(golden);
  const float shift = log_normaliser(row) - golden_normaliser;
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < row.size(); ++i) {
    sum += exponential(golden[i] - golden_normaliser) * (golden[i] - row[i] + shift);
  }
  return static_cast<float>(sum);
}

GFXCHECK_VECTORISED Sketch sketch_of(Row row, float mean) {
  Sketch sketch{};
  for (size_t first = 0; first < row.size(); first += bucket_count) {
    const size_t count = std::min(bucket_count, row.size() - first);
    for (size_t i = 0; i < count; ++i) {
      uint32_t bits = static_cast<uint32_t>(first + i) * 0x9e3779b1U;
      bits = (bits ^ (bits >> 15U)) * 0x85ebca6bU;
      bits = (bits ^ (bits >> 13U)) * 0xc2b2ae35U;
      sketch[i] +=
          std::bit_cast<float>(std::bit_cast<uint32_t>(row[first + i] - mean) ^ (bits & 0x80000000U));
    }
  }
  return sketch;
}

CompactRow compact(Row row) {
  CompactRow kept{.mean = mean_of(row), .log_normaliser = log_normaliser(row)};
  kept.norm = norm_of(row, kept.mean);
  kept.sketch = sketch_of(row, kept.mean);
  // A heap whose front is the least likely token kept so far.
  const auto likelier = [&](Token left, Token right) { return row[left] > row[right]; };
  for (Token token = 0; std::cmp_less(token, top_count); ++token) {
    kept.tokens.at(token) = token;
  }
  std::ranges::make_heap(kept.tokens, likelier);
  for (auto token = static_cast<Token>(top_count); token < std::ssize(row); ++token) {
    if (likelier(token, kept.tokens.front())) {
      std::ranges::pop_heap(kept.tokens, likelier);
      kept.tokens.back() = token;
      std::ranges::push_heap(kept.tokens, likelier);
    }
  }
  std::ranges::sort_heap(kept.tokens, likelier);
  std::ranges::transform(kept.tokens, kept.logits.begin(), [&](Token token) { return row[token]; });
  return kept;
}

void note_logit(RowDifference& difference, Token token, float expected, float actual) {
  if (std::abs(actual - expected) > difference.worst) {
    difference.worst = std::abs(actual - expected);
    difference.worst_token = token;
    difference.expected = expected;
    difference.actual = actual;
  }
}

RowDifference compare_whole(Row golden, Row row) {
  const float golden_mean = mean_of(golden);
  const float mean = mean_of(row);
  RowDifference difference{.error = distance(row, golden, mean - golden_mean) / norm_of(golden, golden_mean),
                           .kl_divergence = kl_divergence(golden, row),
                           .same_top = std::ranges::max_element(golden) - golden.begin() ==
                                       std::ranges::max_element(row) - row.begin()};
  for (Token token = 0; token < std::ssize(row); ++token) {
    note_logit(difference, token, golden[token] - golden_mean, row[token] - mean);
  }
  return difference;
}

RowDifference compare_compact(const CompactRow& golden, Row row) {
  const CompactRow actual = compact(row);
  RowDifference difference{.error = distance(actual.sketch, golden.sketch, 0) / golden.norm,
                           .same_top = actual.tokens.front() == golden.tokens.front()};
  // The divergence treats all the other tokens as one.
  double golden_rest = 1;
  double actual_rest = 1;
  for (size_t rank = 0; rank < top_count; ++rank) {
    const Token token = std::clamp<Token>(golden.tokens.at(rank), 0, static_cast<Token>(row.size() - 1));
    note_logit(difference, token, golden.logits.at(rank) - golden.mean, row[token] - actual.mean);
    const float expected = golden.logits.at(rank) - golden.log_normaliser;
    const float found = row[token] - actual.log_normaliser;
    difference.kl_divergence += std::exp(expected) * (expected - found);
    golden_rest -= std::exp(expected);
    actual_rest -= std::exp(found);
  }
  if (golden_rest > 1e-5) {
    difference.kl_divergence +=
        static_cast<float>(golden_rest * std::log(golden_rest / std::max(actual_rest, 1e-7)));
  }
  // Any other token was no likelier than the last one kept.
  const float bound = golden.logits.back() - golden.mean;
  for (const Token token : actual.tokens) {
    if (row[token] - actual.mean > bound && std::ranges::find(golden.tokens, token) == golden.tokens.end()) {
      note_logit(difference, token, bound, row[token] - actual.mean);
    }
  }
  return difference;
}

// Both lists are of log-probabilities. A token missing from one is no likelier than its least.
RowDifference compare_tops(std::span<const Likely> golden, std::span<const Likely> top) {
  const auto [golden_least, golden_best] = std::ranges::minmax(golden, {}, &Likely::log_probability);
  const auto [least, best] = std::ranges::minmax(top, {}, &Likely::log_probability);
  RowDifference difference{.same_top = best.token == golden_best.token};
  std::unordered_map<Token, float> unmatched;
  for (const Likely& likely : top) {
    unmatched[likely.token] = likely.log_probability;
  }
  for (const auto& [token, expected] : golden) {
    const auto found = unmatched.extract(token);
    const float actual = found ? found.mapped() : std::min(expected, least.log_probability);
    note_logit(difference, token, expected, actual);
    difference.kl_divergence += std::exp(expected) * (expected - actual);
  }
  for (const auto& [token, actual] : unmatched) {
    note_logit(difference, token, std::min(actual, golden_least.log_probability), actual);
  }
  return difference;
}

}  // namespace

RowCodec::RowCodec(RowForm form, int vocabulary)
    : form_(vocabulary * sizeof(float) <= sizeof(CompactRow) ? RowForm::whole : form),
      vocabulary_(vocabulary) {}

size_t RowCodec::row_bytes() const {
  return form_ == RowForm::whole ? vocabulary_ * sizeof(float) : sizeof(CompactRow);
}

void RowCodec::encode(Row logits, std::span<std::byte> stored) const {
  if (form_ == RowForm::whole) {
    std::ranges::copy(std::as_bytes(logits), stored.begin());
  } else {
    store(stored.data(), compact(logits));
  }
}

RowDifference RowCodec::compare(Bytes stored, Row logits) const {
  return form_ == RowForm::whole ? compare_whole(whole_row(stored), logits)
                                 : compare_compact(load<CompactRow>(stored.data()), logits);
}

RowDifference RowCodec::compare(Bytes stored, std::span<const Likely> top) const {
  std::vector<Likely> golden;
  if (form_ == RowForm::whole) {
    const float normaliser = log_normaliser(whole_row(stored));
    for (const float logit : whole_row(stored)) {
      golden.push_back({static_cast<Token>(golden.size()), logit - normaliser});
    }
  } else {
    const auto kept = load<CompactRow>(stored.data());
    for (size_t rank = 0; rank < top_count; ++rank) {
      golden.push_back({kept.tokens.at(rank), kept.logits.at(rank) - kept.log_normaliser});
    }
  }
  return compare_tops(golden, top);
}

float RowCodec::spread(Bytes stored) const {
  const float norm = form_ == RowForm::whole ? norm_of(whole_row(stored), mean_of(whole_row(stored)))
                                             : load<CompactRow>(stored.data()).norm;
  return norm / std::sqrt(static_cast<float>(vocabulary_));
}

}  // namespace gfxcheck
