#include "validation/judges/logit_judge.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>

namespace gfxcheck {
namespace {

// Fewer rows have no telling median, so only the limits on single rows apply.
constexpr size_t rows_for_a_median = 8;

// A log-probability moves with its own logit and with the likeliest ones.
constexpr float log_probability_factor = 1.5F;

constexpr float smallest_binned = 0x1p-28F;

// Whatever can't be shown to be within the limit is beyond it.
float share_of(float value, float limit) {
  const float share = value == 0 ? 0 : value / limit;
  return share < 1e6F ? share : 1e6F;
}

std::string place_of(const WrongRow& row) {
  return row.sequence == 0 ? fmt::format("token {}", row.position + 1)
                           : fmt::format("token {} of sequence {}", row.position + 1, row.sequence + 1);
}

}  // namespace

void ErrorProfile::add(PositionShare row) {
  constexpr size_t most_points = 64;
  PositionShare& worst = worst_.try_emplace(row.position / stretch_, row).first->second;
  worst = row.share > worst.share ? row : worst;
  if (worst_.size() > most_points) {
    stretch_ *= 2;
    for (const auto& [stretch, each] : std::exchange(worst_, {})) {
      add(each);
    }
  }
}

std::vector<PositionShare> ErrorProfile::points() const {
  const auto values = std::views::values(worst_);
  return {values.begin(), values.end()};
}

void RunningMedian::add(float value) {
  const float bin = std::log2(std::max(value, smallest_binned) / smallest_binned) * bins_per_octave;
  ++bins_.at(bin < static_cast<float>(bins_.size()) ? static_cast<size_t>(bin) : bins_.size() - 1);
  ++count_;
}

float RunningMedian::value() const {
  size_t bin = 0;
  for (size_t below = bins_.front(); 2 * below < count_; below += bins_.at(bin)) {
    ++bin;
  }
  return smallest_binned * std::exp2((static_cast<float>(bin) + 0.5F) / bins_per_octave);
}

LogitJudge::LogitJudge(std::string phase, const Golden* golden, KvType cache)
    : golden_(golden), cache_(cache), result_{.name = std::move(phase)} {}

size_t LogitJudge::golden_row(const RowPlace& place) const {
  const std::optional<size_t> row = golden_->find_row(place.sequence, place.position);
  if (!row) {
    throw trouble("the golden has no row for position {}. Report this as a bug.", place.position);
  }
  return *row;
}

bool LogitJudge::admit(const RowPlace& place, bool finite) {
  ++result_.rows;
  if (!finite && result_.non_finite_rows++ == 0) {
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    first_non_finite_ = {place.sequence, place.position, 0, nan, nan};
  }
  if (!finite) {
    profile_.add({place.position, std::numeric_limits<float>::infinity()});
    strict_profile_.add({place.position, std::numeric_limits<float>::infinity()});
  }
  return finite && golden_ != nullptr;
}

void LogitJudge::add(const RowPlace& place, std::span<const float> logits) {
  if (admit(place, std::isfinite(log_normaliser(logits)))) {
    const size_t row = golden_row(place);
    weigh(place, golden_->header().codec.compare(golden_->row(row), logits),
          limits_at(*golden_, cache_, row));
  }
}

void LogitJudge::add(const RowPlace& place, std::span<const Likely> top) {
  const bool finite =
      std::ranges::all_of(top, [](const Likely& likely) { return std::isfinite(likely.log_probability); });
  if (admit(place, finite && !top.empty())) {
    const size_t row = golden_row(place);
    Limits limits = limits_at(*golden_, cache_, row);
    limits.worst *= log_probability_factor;
    weigh(place, golden_->header().codec.compare(golden_->row(row), top), limits);
  }
}

void LogitJudge::weigh(const RowPlace& place, const RowDifference& difference, const Limits& limits) {
  const WrongRow here{place.sequence, place.position, difference.worst_token, difference.expected,
                      difference.actual};
  kl_sum_ += difference.kl_divergence;
  agreements_ += difference.same_top ? 1 : 0;
  usual_limits_.add(limits.usual_error);
  noisy_rows_ += limits.too_noisy ? 1 : 0;

  const float logit_share = share_of(difference.worst, limits.worst);
  if (logit_share >= worst_logit_share_) {
    worst_logit_share_ = logit_share;
    result_.worst_logit = difference.worst;
    result_.worst_logit_limit = limits.worst;
  }
  const float error_share = share_of(difference.error.value_or(0), limits.error);
  if (error_share > worst_error_share_) {
    worst_error_share_ = error_share;
    worst_error_ = *difference.error;
  }
  if (!result_.first_wrong && std::max(logit_share, error_share) > 1) {
    result_.first_wrong = here;
  }
  const float usual_share = share_of(difference.error.value_or(0), limits.usual_error);
  profile_.add({place.position, std::max(logit_share, error_share)});
  strict_profile_.add({place.position, std::max({logit_share, error_share, usual_share})});
  if (difference.error) {
    errors_.add(*difference.error);
    usual_shares_.add(usual_share);
    if (!first_unusual_ && usual_share > 1) {
      first_unusual_ = here;
    }
  }
}

float LogitJudge::usual_share() const {
  return usual_shares_.count() >= rows_for_a_median ? usual_shares_.value() : 0;
}

bool LogitJudge::too_noisy() const {
  return 2 * noisy_rows_ > usual_limits_.count();
}

PhaseResult LogitJudge::result() const {
  PhaseResult result = result_;
  if (errors_.count() > 0) {
    result.error = errors_.value();
    result.error_limit = usual_limits_.value();
  }
  if (const size_t compared = usual_limits_.count(); compared > 0) {
    result.kl_divergence = static_cast<float>(kl_sum_ / static_cast<double>(compared));
    result.top1_agreement = static_cast<float>(agreements_) / static_cast<float>(compared);
  }
  result.limit_used = std::max({usual_share(), worst_error_share_, worst_logit_share_});
  result.by_position = (usual_share() > 1 ? strict_profile_ : profile_).points();
  if (first_non_finite_) {
    result.first_wrong = first_non_finite_;
  } else if (usual_share() > 1 && first_unusual_) {
    result.first_wrong = first_unusual_;
  }
  return result;
}

Findings LogitJudge::findings() const {
  const PhaseResult phase = result();
  if (!phase.first_wrong) {
    return {};
  }
  const std::string where = fmt::format("in {}, from {}", phase.name, place_of(*phase.first_wrong));
  if (phase.non_finite_rows > 0) {
    return {{finding_class::non_finite,
             fmt::format("NaN or infinity in {} of {} rows {}", phase.non_finite_rows, phase.rows, where)}};
  }
  std::string measure =
      fmt::format("one logit is off by {:.2g}, limit {:.2g}", phase.worst_logit, phase.worst_logit_limit);
  if (usual_share() > 1) {
    measure = fmt::format("error {:.2g}, limit {:.2g}", *phase.error, *phase.error_limit);
  } else if (worst_error_share_ > 1) {
    measure =
        fmt::format("error {:.2g} in one row, limit {:.2g}", worst_error_, worst_error_ / worst_error_share_);
  }
  return {{finding_class::wrong_logits, fmt::format("{}, {}", measure, where)}};
}

}  // namespace gfxcheck
