#include "report/speed.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <boost/math/distributions/students_t.hpp>

namespace gfxcheck {
namespace {

constexpr double false_alarm_rate = 0.05;
// Two copies of one build can differ by this much for good, through where their files and memory lie.
constexpr double smallest_difference = 0.02;

}  // namespace

std::string_view name_of(Comparison::Difference difference) {
  constexpr std::array<std::string_view, 3> names{"none", "slower", "faster"};
  return names.at(static_cast<size_t>(difference));
}

Comparison compare_rates(std::span<const double> own, std::span<const double> other, size_t comparisons) {
  const auto pairs = static_cast<double>(own.size());
  double mean = 0;
  for (size_t pair = 0; pair < own.size(); ++pair) {
    mean += std::log(own[pair] / other[pair]) / pairs;
  }
  double squares = 0;
  for (size_t pair = 0; pair < own.size(); ++pair) {
    squares += std::pow(std::log(own[pair] / other[pair]) - mean, 2);
  }
  const double tail = false_alarm_rate / 2 / static_cast<double>(comparisons);
  const double reach = boost::math::quantile(boost::math::students_t(pairs - 1), 1 - tail) *
                       std::sqrt(squares / (pairs - 1) / pairs);
  Comparison comparison{std::exp(mean), std::exp(mean - reach), std::exp(mean + reach)};
  comparison.other_rate = median_of({other.begin(), other.end()});
  if (std::abs(mean) > std::max(reach, smallest_difference)) {
    comparison.difference = mean < 0 ? Comparison::Difference::slower : Comparison::Difference::faster;
  }
  return comparison;
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

std::optional<double> Speed::bandwidth_share() const {
  const auto decode = std::ranges::find(rates, "decode", &Rate::phase);
  if (!bandwidth || decode == rates.end()) {
    return std::nullopt;
  }
  return decode->median * static_cast<double>(bytes_per_token) / *bandwidth;
}

}  // namespace gfxcheck
