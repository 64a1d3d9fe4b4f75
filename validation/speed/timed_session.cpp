#include "validation/speed/timed_session.hpp"

#include <utility>

#include "support/stopwatch.hpp"

namespace gfxcheck {
namespace {

struct HeldRow {
  RowPlace place;
  double arrived = 0;
  std::vector<float> logits;
  std::vector<Likely> top;
};

class Recorder : public Capture {
public:
  explicit Recorder(Capture& capture) : capture_(capture) {}

  void begin(const Scenario& scenario) override {
    capture_.begin(scenario);
    rows.clear();
    clock_.restart();
  }
  void row(const RowPlace& place, std::span<const float> logits) override {
    rows.push_back({place, clock_.seconds(), {logits.begin(), logits.end()}});
  }
  void top_of_row(const RowPlace& place, std::span<const Likely> top) override {
    rows.push_back({place, clock_.seconds(), {}, {top.begin(), top.end()}});
  }
  void generated(const Generation& generation) override { capture_.generated(generation); }

  std::vector<HeldRow> rows;

private:
  Capture& capture_;
  Stopwatch clock_;
};

}  // namespace

Outcome TimedSession::run(const Scenario& scenario, Capture& capture) {
  Recorder recorder(capture);
  Outcome outcome = inner_->run(scenario, recorder);
  work_ = outcome.work;
  seconds_.clear();
  double before = 0;
  for (const HeldRow& row : recorder.rows) {
    seconds_[std::get<step::Decode>(scenario.steps.at(row.place.step)).phase] +=
        row.arrived - std::exchange(before, row.arrived);
    if (row.logits.empty()) {
      capture.top_of_row(row.place, row.top);
    } else {
      capture.row(row.place, row.logits);
    }
  }
  return outcome;
}

}  // namespace gfxcheck
