#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gfxcheck {

inline constexpr const char* speed_scenario = "speed";

// How one build's speed stands to another's.
struct Comparison {
  enum class Difference { none, slower, faster };

  double ratio = 1;
  double lowest = 0;
  double highest = 0;
  Difference difference = Difference::none;
  // The other build's median, in tokens a second.
  double other_rate = 0;
};

std::string_view name_of(Comparison::Difference difference);

// From at least two pairs of rates, each pair measured side by side. The intervals of all of a
// run's `comparisons` hold together at 95%, so equal builds differ in at most one run in 20.
Comparison compare_rates(std::span<const double> own, std::span<const double> other, size_t comparisons);

double median_of(std::vector<double> values);

// Rates are in tokens a second.
struct Rate {
  // prompt or decode.
  std::string phase;
  // The tokens in the cache before the prompt.
  int depth = 0;
  int tokens = 0;
  double median = 0;
  std::optional<double> on_cpu;

  std::optional<Comparison> comparison;
};

struct Speed {
  std::vector<Rate> rates;
  // Each round is a fresh process.
  int rounds = 0;
  std::optional<uint64_t> device_bytes;
  std::vector<std::string> cpu_operations;
  // The weights that one token reads, and the bytes a second that the device can read.
  uint64_t bytes_per_token = 0;
  std::optional<double> bandwidth;

  // The share of the bandwidth that decoding uses, at the least depth.
  std::optional<double> bandwidth_share() const;
};

}  // namespace gfxcheck
