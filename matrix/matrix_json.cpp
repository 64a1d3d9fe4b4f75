#include "matrix/matrix_json.hpp"

#include "report/json_values.hpp"

namespace gfxcheck {
namespace {

Json cell_result_json(const CellResult& cell) {
  Json fields = cell_names_json(cell.names);
  Json loaded = Json::object();
  for (const auto& [name, value] : cell.facts) {
    loaded[name] = text_or_null(value);
  }
  fields.update({{"verdict", name_of(cell.status == CellStatus::fail ? Verdict::fail : cell.report_verdict)},
                 {"status", name_of(cell.status)},
                 {"required", cell.required},
                 {"faults", cell.faults},
                 {"reasons", cell.reasons},
                 {"weak_evidence", cell.weak_evidence},
                 {"report", text_or_null(cell.report)},
                 {"archive", text_or_null(cell.archive)},
                 {"loaded", std::move(loaded)}});
  return fields;
}

Json case_change_json(const CaseChange& change) {
  return {{"id", change.failure.id},
          {"change", name_of(change.kind)},
          {"faults", change.failure.classes},
          {"message", change.failure.message},
          {"since", change.since}};
}

Json slowdown_json(const Slowdown& slowdown) {
  return {{"rate", slowdown.rate}, {"usual", slowdown.usual}, {"now", slowdown.now}};
}

Json difference_json(const Difference& difference) {
  return {{"what", difference.name},
          {"from", text_or_null(difference.before)},
          {"to", text_or_null(difference.after)}};
}

}  // namespace

Json result_json(const MatrixResult& result) {
  Findings faults;
  Json blockers = Json::array();
  for (const CellResult& cell : result.cells) {
    if (cell.blocks()) {
      blockers.push_back(
          {{"id", cell.names.id}, {"status", name_of(cell.status)}, {"reasons", cell.reasons}});
      for (const std::string& kind : cell.faults) {
        faults.push_back({kind});
      }
    }
  }
  Json document = judgement_json(result.is_gate ? "gate" : "matrix run", result.verdict(), faults);
  if (result.is_gate) {
    document["blockers"] = std::move(blockers);
    document["untested_targets"] = result.untested_targets;
    document["builds"] = result.builds;
    document["notices"] = result.notices;
    std::ranges::transform(result.newer_failures,
                           std::back_inserter(document["newer_failures"] = Json::array()),
                           &NewerFailure::message);
  }
  document["unreadable"] = result.unreadable;
  document["cells"] = list_of(result.cells, cell_result_json);
  return document;
}

Json history_json(const CellHistory& history) {
  return {{"id", history.latest.cell_id()},
          {"runs", history.runs},
          {"report", history.latest.path},
          {"cases", list_of(history.cases, case_change_json)},
          {"slowdowns", list_of(history.slowdowns, slowdown_json)},
          {"last_pass", history.last_pass ? Json(history.last_pass->path) : Json()},
          {"changed", list_of(history.changed, difference_json)}};
}

}  // namespace gfxcheck
