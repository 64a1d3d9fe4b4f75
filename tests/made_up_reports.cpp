#include "made_up_reports.hpp"

#include <nlohmann/json.hpp>

#include "report/report_json.hpp"
#include "support/calendar.hpp"
#include "support/json_input.hpp"

namespace gfxcheck {

CaseResult passing_case(const std::string& scenario) {
  CaseResult result{
      .model = "a", .scenario = scenario, .device = "Vulkan0", .status = Status::pass, .runs = 1};
  result.phases = {{.name = "prompt", .rows = 16, .error = 0.001F, .error_limit = 0.01F}};
  result.evidence = Evidence{DeviceKind::hardware, Proof::operations, 1};
  return result;
}

CaseResult failing_case(const std::string& model, const std::string& scenario, const Words& classes) {
  CaseResult result = passing_case(scenario);
  result.model = model;
  result.status = Status::fail;
  for (const std::string& kind : classes) {
    result.findings.push_back({kind, "it went wrong"});
  }
  return result;
}

void add_planned(Report& report, const CaseResult& result) {
  report.cases.push_back(result);
  report.plan->run.push_back(result.id());
}

Report OneCell::report(const std::vector<CaseResult>& more, double days_ago) const {
  Report made;
  made.started = timestamp(days_ago);
  made.complete = true;
  made.suite = "standard";
  made.cell = wanted;
  made.devices = {{"Vulkan0", "Radeon", DeviceKind::hardware, "gfx1100", "radv", "25"}};
  made.models = {{.name = "a", .is_canary = true}};
  made.plan.emplace();
  add_planned(made, passing_case("prompt"));
  for (const CaseResult& result : more) {
    add_planned(made, result);
  }
  return made;
}

CellStatus OneCell::status(const std::vector<Report>& reports) const {
  Words texts;
  for (const Report& each : reports) {
    texts.push_back(to_json(each));
  }
  return status_of_texts(texts);
}

CellStatus OneCell::status_of_texts(const Words& texts) const {
  std::vector<RunSummary> runs;
  for (const std::string& text : texts) {
    const std::string path = fmt::format("{}/report.json", runs.size());
    runs.push_back(summarise(read_report(parse_json(text, path), path).value(), path));
  }
  std::vector<const RunSummary*> of_cell;
  for (const RunSummary& run : runs) {
    if (run.cell_id() == wanted.names.id) {
      of_cell.push_back(&run);
    }
  }
  return judge_cell(cell, wanted, "standard", of_cell).status;
}

}  // namespace gfxcheck
