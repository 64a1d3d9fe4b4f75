#include "matrix/gate.hpp"

#include <algorithm>
#include <unordered_map>

#include "host/packages.hpp"
#include "matrix/inputs.hpp"
#include "support/calendar.hpp"
#include "validation/suite.hpp"

namespace gfxcheck {
namespace {

CellRequirement requirement_of(const Cell& cell, const CellRecord& wanted, const std::string& suite) {
  CellRequirement required{.cell = wanted,
                           .is_audit = cell.is_audit(),
                           .gfx = cell.is_software() ? "" : cell.target->name,
                           .accepts_emulator = cell.target->is_emulated,
                           .suite = suite,
                           .max_age_days = cell.matrix->max_age_days,
                           .needs_strong_evidence = cell.matrix->needs_strong_evidence};
  for (const std::string& name : suite_names()) {
    if (suite_includes(name, suite)) {
      required.sufficient_suites.insert(name);
    }
  }
  return required;
}

std::string name_of_build(const EngineEntry& engine, const CellRecord& wanted) {
  const std::string name =
      engine.tag.empty()
          ? (fs::path(Source::parse(engine.source).place) / "").parent_path().filename().string()
          : engine.tag;
  return fmt::format("{} ({:.12})", name, wanted.build_sha256);
}

// Nights that were run with --pin may be of later builds than the one that the matrix file names.
std::optional<std::string> newer_failure_of(const CellRecord& wanted,
                                            std::span<const RunSummary* const> runs) {
  const auto newest = std::find_if(runs.rbegin(), runs.rend(), [](const RunSummary* run) {
    return !run->community && run->verdict() != Verdict::untested;
  });
  if (newest == runs.rend() || (*newest)->cell->build_sha256 == wanted.build_sha256 ||
      assess(**newest, wanted.expectations, timestamp()).status != CellStatus::fail) {
    return std::nullopt;
  }
  return fmt::format(
      "The newest run of {} is of another build, {} ({:.12}), and it fails. To judge that build, name it "
      "with --pin.",
      wanted.names.id, (*newest)->fact("label"), (*newest)->fact("build"));
}

std::map<std::string, Words> find_untested_targets(const Matrix& matrix, const std::string& engine,
                                                   const std::vector<CellResult>& cells) {
  std::set<std::pair<std::string, std::string>> covered;
  for (const CellResult& cell : cells) {
    if (const auto device = cell.facts.find("device"); verdict_of(cell.status) != Verdict::untested &&
                                                       device != cell.facts.end() &&
                                                       !device->second.empty()) {
      covered.emplace(cell.names.engine, cell.names.target);
    }
  }
  std::map<std::string, Words> untested;
  for (const EngineEntry& each : matrix.engines) {
    for (const TargetEntry& target : matrix.targets) {
      if ((engine.empty() || each.name == engine) && target.name != software_target &&
          (each.targets.empty() || each.targets.contains(target.name)) &&
          !covered.contains({each.name, target.name})) {
        untested[each.name].push_back(target.name);
      }
    }
  }
  return untested;
}

}  // namespace

Verdict MatrixResult::verdict() const {
  std::set<Verdict> verdicts;
  for (const CellResult& cell : cells) {
    if (cell.required) {
      verdicts.insert(verdict_of(cell.status));
    }
  }
  if (verdicts.contains(Verdict::fail)) {
    return Verdict::fail;
  }
  return verdicts == std::set{Verdict::pass} && unreadable.empty() ? Verdict::pass : Verdict::untested;
}

CellResult troubled_cell(const Cell& cell, const std::string& cause) {
  return {{CellStatus::error, {cause}}, cell.names};
}

CellResult judge_cell(const Cell& cell, const CellRecord& wanted, const std::string& suite,
                      std::span<const RunSummary* const> runs) {
  const CellJudgement judgement = judge_runs(requirement_of(cell, wanted, suite), runs);
  CellResult result{judgement, cell.names};
  if (const RunSummary* run = judgement.run) {
    result.report = run->path;
    result.report_verdict = run->verdict();
    result.weak_evidence = run->weak_evidence;
    for (const char* name : {"label", "build", "device", "driver", "rocm"}) {
      result.facts[name] = run->fact(name);
    }
  }
  return result;
}

void doubt_if_unreadable(const Cell& cell, const std::vector<UnreadableFile>& unreadable,
                         CellResult& result) {
  for (const UnreadableFile& file : unreadable) {
    if (verdict_of(result.status) == Verdict::pass &&
        file.path.parent_path().parent_path().filename() == cell.names.id) {
      result = troubled_cell(cell, fmt::format("Its report {} can't be read, and may hold a failure. Restore "
                                               "that file, or remove it and run the cell again.",
                                               file.path.string()));
    }
  }
}

MatrixResult run_gate(const Matrix& matrix, const std::string& engine, const ReportSet& reports) {
  std::unordered_map<std::string, std::vector<const RunSummary*>> by_cell;
  for (const RunSummary& run : reports.runs) {
    by_cell[run.cell_id()].push_back(&run);
  }
  MatrixResult gate{.is_gate = true, .unreadable = reports.unreadable_messages()};
  Inputs inputs;
  for (const Cell& cell : plan_matrix(matrix).cells) {
    if (!engine.empty() && cell.names.engine != engine) {
      continue;
    }
    CellResult& result = gate.cells.emplace_back();
    try {
      const CellRecord wanted = inputs.record_for(cell);
      const std::vector<const RunSummary*>& runs = by_cell[cell.names.id];
      result =
          judge_cell(cell, wanted, cell.required_suite.empty() ? matrix.suite : cell.required_suite, runs);
      gate.builds[cell.names.engine] = name_of_build(*cell.engine, wanted);
      if (const auto failure = newer_failure_of(wanted, runs)) {
        gate.newer_failures.push_back({cell.names.engine, *failure});
      }
    } catch (const Error& error) {
      result = troubled_cell(cell, message_unless_interrupted(error));
    }
    doubt_if_unreadable(cell, reports.unreadable, result);
    result.required = !cell.required_suite.empty();
  }
  gate.untested_targets = find_untested_targets(matrix, engine, gate.cells);
  return gate;
}

}  // namespace gfxcheck
