#include "matrix/gate.hpp"

#include <algorithm>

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

CellResult result_of(const Cell& cell, const CellRequirement& required,
                     std::span<const RunSummary* const> runs) {
  const CellJudgement judgement = judge_runs(required, runs);
  CellResult result{judgement, cell.names};
  if (const RunSummary* run = judgement.run) {
    result.report = run->path;
    result.report_verdict = run->verdict();
    result.weak_evidence = required.weak_evidence_of(*run);
    for (const char* name : {"label", "build", "device", "driver", "rocm"}) {
      result.facts[name] = run->fact(name);
    }
    result.facts["programs_sha256"] = run->programs_sha256;
  }
  result.archive = cell.build().archive;
  if (!result.archive.empty() && verdict_of(result.status) != Verdict::pass) {
    result.reasons.push_back(fmt::format("The archive is {}.", result.archive));
  }
  return result;
}

std::string name_of_build(const Cell& cell, const CellRecord& wanted) {
  const EngineEntry& engine = *cell.engine;
  const auto last_part = [](const fs::path& path) { return (path / "").parent_path().filename().string(); };
  if (!engine.has_archive_for_each_family()) {
    return fmt::format("{} ({:.12})",
                       engine.tag.empty() ? last_part(Source::parse(cell.build().source).place) : engine.tag,
                       wanted.build_sha256);
  }
  std::set<std::string> archives;
  for (const auto& [target, build] : engine.archives) {
    archives.insert(build.archive);
  }
  archives.erase("");
  return fmt::format("{} ({})", engine.tag.empty() ? last_part(engine.archive_folder) : engine.tag,
                     counted(archives.size(), "archive"));
}

Words notices_for(const Matrix& matrix, const std::set<std::string>& engines) {
  Words notices;
  if (!matrix.only.empty()) {
    notices.push_back(fmt::format("The matrix file asks only for the cases {}.", join(matrix.only, ", ")));
  }
  for (const EngineEntry& engine : matrix.engines) {
    std::ranges::copy(engines.contains(engine.name) ? engine.notices : Words(), std::back_inserter(notices));
  }
  return notices;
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

std::map<std::string, Words> find_untested_targets(const Matrix& matrix, const std::set<std::string>& engines,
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
      if (engines.contains(each.name) && is_gpu_target(target.name) && each.is_for(target.name) &&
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
  return result_of(cell, requirement_of(cell, wanted, suite), runs);
}

CellResult judge_for_gate(const Cell& cell, const CellRecord& wanted,
                          std::span<const RunSummary* const> runs) {
  CellRequirement required = requirement_of(cell, wanted, cell.gate_suite());
  if (lacks_published_digest(cell)) {
    required.weak_evidence = {
        "GitHub gives no digest for its archive, so the report was matched by the archive's address."};
  }
  return result_of(cell, required, runs);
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

MatrixResult run_gate(const Matrix& matrix, const std::set<std::string>& engines, const ReportSet& reports) {
  auto by_cell = reports.by_cell();
  MatrixResult gate{.is_gate = true, .unreadable = reports.unreadable_messages()};
  Inputs inputs;
  for (const Cell& cell : plan_matrix(matrix).cells) {
    if (!engines.contains(cell.names.engine)) {
      continue;
    }
    CellResult& result = gate.cells.emplace_back();
    try {
      const std::vector<const RunSummary*>& runs = by_cell[cell.names.id];
      const CellRecord wanted = inputs.record_for(cell, runs);
      result = judge_for_gate(cell, wanted, runs);
      gate.builds[cell.names.engine] = name_of_build(cell, wanted);
      if (const auto failure = newer_failure_of(wanted, runs)) {
        gate.newer_failures.push_back({cell.names.engine, *failure});
      }
    } catch (const Error& error) {
      result = troubled_cell(cell, message_unless_interrupted(error));
    }
    doubt_if_unreadable(cell, reports.unreadable, result);
    result.required = !cell.required_suite.empty();
  }
  gate.untested_targets = find_untested_targets(matrix, engines, gate.cells);
  gate.notices = notices_for(matrix, engines);
  return gate;
}

}  // namespace gfxcheck
