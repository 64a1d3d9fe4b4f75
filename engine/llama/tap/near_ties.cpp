// Overturns the near-ties in a model's routers, if asked to. It adds a step before each of ggml's top-k
// operations, which swaps the last winner's score with the runner-up's. llama.cpp weighs the experts by
// another copy of the scores, so only the choice changes.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <span>

#include "../../child/protocol.hpp"
#include "calls.hpp"

namespace gfxcheck::tap {
namespace {

using TopK = void*(void* arena, void* scores, int count);

// Leads are measured in logits where the scores are their softmax. A masked score is minus infinity.
class ScoreScale {
public:
  explicit ScoreScale(std::span<const float> scores) {
    float total = 0;
    for (const float score : scores) {
      total += score > 0 ? score : 2;
    }
    is_softmax_ = std::abs(total - 1) < 1e-3F;
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (const float score : scores) {
      if (const double value = unsquashed(score); std::isfinite(value)) {
        count += 1;
        sum += value;
        squares += value * value;
      }
    }
    variance_ = squares / count - sum * sum / (count * count);
  }

  bool leads_by_less(float winner, float runner_up, double deviations) const {
    const double lead = unsquashed(winner) - unsquashed(runner_up);
    return lead * lead < deviations * deviations * variance_;
  }

private:
  double unsquashed(float score) const { return is_softmax_ ? logarithm_(score) : score; }

  bool is_softmax_ = false;
  double variance_ = 0;
  // The engine's, since the tap links no library but C's.
  double (*logarithm_)(double) = &require<double(double)>("log");
};

void overturn_row(std::span<float> scores, size_t count, double least_lead, std::span<size_t> order) {
  for (size_t index = 0; index < order.size(); ++index) {
    order[index] = index;
  }
  std::ranges::partial_sort(order, order.begin() + static_cast<ptrdiff_t>(count) + 1, std::greater(),
                            [&](size_t index) { return std::isnan(scores[index]) ? 0 : scores[index]; });
  float& winner = scores[order[count - 1]];
  float& runner_up = scores[order[count]];
  if (ScoreScale(scores).leads_by_less(winner, runner_up, least_lead)) {
    std::swap(winner, runner_up);
  }
}

void overturn(void* result, void* input, int /*thread*/, int /*threads*/, void* argument) {
  const auto count = reinterpret_cast<size_t>(argument);
  const StepCalls calls;
  const auto total = static_cast<size_t>(calls.element_count(input));
  const auto rows = static_cast<size_t>(calls.row_count(input));
  const std::span scores(calls.data_of(result), total);
  std::copy_n(calls.data_of(input), total, scores.begin());
  if (rows == 0 || count == 0 || count >= total / rows) {
    return;
  }
  const size_t width = total / rows;
  const double least_lead = std::strtod(std::getenv(child::lead_variable), nullptr);
  auto* order = static_cast<size_t*>(std::calloc(width, sizeof(size_t)));
  for (size_t row = 0; row < rows; ++row) {
    overturn_row(scores.subspan(row * width, width), count, least_lead, {order, width});
  }
  std::free(order);
}

void* top_k(const char* name, void* arena, void* scores, int count) {
  if (connected() && std::getenv(child::lead_variable) != nullptr) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): ggml passes a step's argument as a pointer.
    void* argument = reinterpret_cast<void*>(static_cast<intptr_t>(count));
    const StepCalls calls;
    scores = calls.add_step(arena, calls.contiguous(arena, scores), overturn, 1, argument);
  }
  return require<TopK>(name)(arena, scores, count);
}

}  // namespace

GFXCHECK_HOOK void* ggml_top_k(void* arena, void* scores, int count) {
  return top_k("ggml_top_k", arena, scores, count);
}

GFXCHECK_HOOK void* ggml_argsort_top_k(void* arena, void* scores, int count) {
  return top_k("ggml_argsort_top_k", arena, scores, count);
}

}  // namespace gfxcheck::tap
