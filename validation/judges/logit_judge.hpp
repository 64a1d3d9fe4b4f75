#pragma once

#include <array>
#include <map>

#include "engine/engine.hpp"
#include "golden/tolerance.hpp"
#include "report/case_result.hpp"

namespace gfxcheck {

// The worst row of each of at most 64 stretches of positions.
class ErrorProfile {
public:
  void add(PositionShare row);
  std::vector<PositionShare> points() const;

private:
  std::map<int, PositionShare> worst_;
  int stretch_ = 1;
};

// A median to within 1.1%, in memory that doesn't grow.
class RunningMedian {
public:
  void add(float value);
  size_t count() const { return count_; }
  float value() const;

private:
  static constexpr int bins_per_octave = 32;
  static constexpr int octaves = 48;
  std::array<uint32_t, size_t{bins_per_octave} * octaves> bins_{};
  size_t count_ = 0;
};

// Compares one phase's rows with a golden, as they come.
class LogitJudge {
public:
  // With no golden it looks only for NaN and infinity.
  LogitJudge(std::string phase, const Golden* golden, KvType cache);

  void add(const RowPlace& place, std::span<const float> logits);
  void add(const RowPlace& place, std::span<const Likely> top);

  PhaseResult result() const;
  Findings findings() const;
  // Whether legitimate rounding is so large that the limits of most rows can't tell garbage.
  bool too_noisy() const;

private:
  size_t golden_row(const RowPlace& place) const;
  bool admit(const RowPlace& place, bool finite);
  void weigh(const RowPlace& place, const RowDifference& difference, const Limits& limits);
  float usual_share() const;

  const Golden* golden_;
  KvType cache_;
  PhaseResult result_;
  // Against the limits on single rows, and against that on their median too.
  ErrorProfile profile_;
  ErrorProfile strict_profile_;
  RunningMedian errors_;
  RunningMedian usual_limits_;
  RunningMedian usual_shares_;
  std::optional<WrongRow> first_non_finite_;
  std::optional<WrongRow> first_unusual_;
  float worst_logit_share_ = 0;
  float worst_error_share_ = 0;
  float worst_error_ = 0;
  double kl_sum_ = 0;
  size_t agreements_ = 0;
  size_t noisy_rows_ = 0;
};

}  // namespace gfxcheck
