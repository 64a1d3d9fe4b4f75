#pragma once

#include "matrix/gate.hpp"
#include "matrix/run_store.hpp"
#include "runners/follow_up.hpp"

// What happened in one night that a person should be told of. A failure that goes on is no event.
namespace gfxcheck {

struct NightEvent {
  enum class Kind { broke, stopped_reporting, fixed };

  Kind kind = Kind::broke;
  std::string cell_id;
  // The report that the event is about. For a cell that stopped reporting, it is the last one with a verdict.
  fs::path report;
  std::string report_date;
  // For a cell that broke or was fixed: its news, and the cases that changed.
  const CellNews* news = nullptr;
  std::vector<CaseChange> cases;
  // Why a cell has no verdict tonight.
  std::string reason;
};

// Adds the failures and fixes in a cell's latest run. A known failure is left out.
void add_changes(const CellNews& news, std::vector<NightEvent>& events);

// Adds an event for a cell that has no verdict tonight, if it ever had one. A cell that was not run counts
// only if this machine ran it before. `runs` are the cell's, from the oldest to the newest.
void add_silence(const CellResult& tonight, std::span<const RunSummary* const> runs,
                 std::vector<NightEvent>& events);

// A mark beside the event's report keeps a second run of the same command from telling it again.
bool was_told(const NightEvent& event);
void mark_as_told(const NightEvent& event);
// A failure that could not be told is an event on later nights too, until it is told.
void mark_as_untold(const NightEvent& event);

}  // namespace gfxcheck
