#pragma once

#include "causes/bisect/bisection.hpp"
#include "matrix/cells.hpp"
#include "matrix/history.hpp"

// From a night's reports to what is new in them, and from there to a bisection.
namespace gfxcheck {

struct CellNews {
  Cell cell;
  CellHistory history;
  // A new failure that is not a known one, and that has passed before.
  std::optional<JudgedCase> to_bisect;
  // Tonight's search, or the stored one of a failure that is still open.
  std::optional<BisectionRecord> bisection;
  // Why a bisection gave no answer.
  std::string problem;
};

struct News {
  // The cells that have been run.
  std::vector<CellNews> cells;
  Words unreadable;

  // `runs` are the cell's, from the oldest to the newest.
  void add(const Cell& cell, std::span<const RunSummary* const> runs);
};

// Searches between the last pass and the failure, along whichever of the build, driver and ROCm changed. Each
// search is kept in bisect/ beside the failing report, and goes on from there.
void bisect_new_failures(News& news, Progress& progress);

Json news_json(const News& news);

}  // namespace gfxcheck
