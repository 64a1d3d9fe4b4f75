#pragma once

#include <deque>

#include "dashboards/site/device_run.hpp"
#include "matrix/history.hpp"

// What all the runs show together.
namespace gfxcheck::site {

// A column of the grid.
struct Build {
  std::string name;
  // Empty for the community's, since each person's compiler makes other bytes.
  std::string sha256;
  bool builtin = false;
  bool community = false;
  std::string last_run;
  // The newest has the highest.
  size_t rank = 0;
};

// A run on one device, with what the runs before it showed.
struct BoardRun {
  const DeviceRun* seen = nullptr;
  const Build* build = nullptr;
  Setup setup;
  // Its track's last verdict before it.
  const BoardRun* previous = nullptr;
  std::vector<Slowdown> slowdowns;

  bool is_regression() const {
    return is_failure(seen->mark) && previous != nullptr && !is_failure(previous->seen->mark);
  }
  bool is_fix() const {
    return is_right(seen->mark) && previous != nullptr && is_failure(previous->seen->mark);
  }
};

// One build in one set-up.
struct Square {
  Mark mark = Mark::untested;
  // The run that tells most.
  const BoardRun* entry = nullptr;
};

// From the oldest to the newest.
using BoardRuns = std::vector<const BoardRun*>;
// By the build's rank, from the newest.
using Row = std::map<size_t, Square, std::greater<>>;

struct Board {
  explicit Board(std::vector<const DeviceRun*> device_runs);
  Board(const Board&) = delete;
  Board& operator=(const Board&) = delete;

  std::deque<Build> builds;
  // From the oldest to the newest.
  std::deque<BoardRun> entries;
  std::map<std::string, BoardRuns> tracks;
  std::map<Setup, Row> rows;
};

}  // namespace gfxcheck::site
