#pragma once

#include "causes/locate/location.hpp"
#include "validation/case_runner.hpp"

namespace gfxcheck {

struct Trial {
  ScenarioSpec spec;
  std::vector<std::string> devices;
};

// Runs variations of one failing case against one golden, each in a fresh process.
class TrialRunner {
public:
  enum class Result { fails, passes, other };

  // Throws if there is no golden to be had.
  TrialRunner(CheckSetup& check, const CaseResult& failed, Progress& listener);

  // Runs the case again to learn how often it fails, and so how often a trial must pass to be believed.
  void measure_rate(Location& location);

  // One fault may give NaN in a large batch and wrong numbers in a small one, so those count as the same.
  bool shows_fault(const CaseResult& result) const;

  CaseResult run_once(const Engine& engine, const Trial& trial) const;
  // `last` takes the last run's result.
  Result run(const Engine& engine, const Trial& trial, CaseResult* last = nullptr) const;
  bool fails(const Trial& trial) const { return run(setup.engine(), trial) == Result::fails; }

  // The most positions that a trial of one sequence may use.
  int length() const { return length_; }

  CheckSetup& setup;
  Progress& progress;
  const CheckedModel model;
  const FaultPin pin;
  const Trial original;
  // How many runs a trial gets to fail.
  int attempts = 1;

private:
  int length_;
  std::unique_ptr<Reference> reference_;
  std::optional<Golden> golden_;
};

}  // namespace gfxcheck
