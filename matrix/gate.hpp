#pragma once

#include <map>

#include "matrix/cells.hpp"
#include "report/cell_policy.hpp"
#include "report/report_set.hpp"

namespace gfxcheck {

struct CellResult : Assessment {
  CellNames names;
  // Whether the cell counts towards the verdict.
  bool required = true;
  // These come from the report that decided, if one did.
  std::string report;
  Verdict report_verdict = Verdict::untested;
  Facts facts;
  Words weak_evidence;
  // The file's name, if the cell's build is one of its engine's archives.
  std::string archive;

  bool blocks() const { return required && verdict_of(status) != Verdict::pass; }
};

// A cell's latest run failed, but on another build than the one that was judged.
struct NewerFailure {
  std::string engine;
  std::string message;
};

// The result of a gate, or of a matrix's run.
struct MatrixResult {
  bool is_gate = false;
  std::vector<CellResult> cells;
  // For each engine, the targets that it ships for and that no cell of it has run on.
  std::map<std::string, Words> untested_targets;
  // A message for each file that could not be read. Such a file may hold a failure, so it blocks.
  Words unreadable;
  // For each engine, the build that the gate judged.
  std::map<std::string, std::string> builds;
  // These don't change the verdict.
  std::vector<NewerFailure> newer_failures;
  // What the verdict does not cover, as sentences.
  Words notices;

  Verdict verdict() const;
};

// `wanted` is the cell as it is now, and `runs` are those with its id.
CellResult judge_cell(const Cell& cell, const CellRecord& wanted, const std::string& suite,
                      std::span<const RunSummary* const> runs);
// The same, for the gate's suite, where `wanted` was found without downloading the build.
CellResult judge_for_gate(const Cell& cell, const CellRecord& wanted,
                          std::span<const RunSummary* const> runs);

CellResult troubled_cell(const Cell& cell, const std::string& cause);

// A file in a cell's own folder, CELL/NUMBER/, may be that cell's latest run. If it can't be read, the cell
// has not passed.
void doubt_if_unreadable(const Cell& cell, const std::vector<UnreadableFile>& unreadable, CellResult& result);

// It judges the cells of the named engines.
MatrixResult run_gate(const Matrix& matrix, const std::set<std::string>& engines, const ReportSet& reports);

}  // namespace gfxcheck
