#pragma once

#include "engine/engine.hpp"

namespace gfxcheck {

// Times another session's phases by when their rows arrive. The rows are held back until the run
// ends, so that judging them is not timed. Every step must ask for a row.
class TimedSession : public Session {
public:
  explicit TimedSession(std::unique_ptr<Session> inner) : inner_(std::move(inner)) {}

  Outcome run(const Scenario& scenario, Capture& capture) override;

  // Of the last run.
  double seconds_in(const std::string& phase) const { return seconds_.at(phase); }
  const std::optional<Work>& work() const { return work_; }

private:
  std::unique_ptr<Session> inner_;
  std::map<std::string, double> seconds_;
  std::optional<Work> work_;
};

}  // namespace gfxcheck
