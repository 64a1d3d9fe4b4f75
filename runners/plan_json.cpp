#include "runners/plan_json.hpp"

#include "report/json_values.hpp"
#include "runners/github.hpp"
#include "runners/slurm.hpp"

namespace gfxcheck {

Words places_for(const Cell& cell, const std::vector<Lane>& lanes) {
  Words places;
  for (const Lane& lane : lanes) {
    if (can_run(lane, cell)) {
      places.push_back(lane.gpu);
    }
  }
  return places;
}

std::string plan_json(const MatrixPlan& plan, const std::vector<Lane>& lanes) {
  Json cells = Json::array();
  for (const Cell& cell : plan.cells) {
    Json fields = cell_names_json(cell.names);
    fields["backend"] = text_or_null(cell.backend);
    fields["audit"] = cell.is_audit();
    fields["required_suite"] = text_or_null(cell.required_suite);
    fields["here"] = places_for(cell, lanes);
    fields["github_labels"] = runner_labels(cell);
    fields["slurm_options"] = slurm_options(cell);
    cells.push_back(std::move(fields));
  }
  Json document{{"format", 1},
                {"command", "matrix plan"},
                {"dropped", plan.dropped},
                {"github", github_jobs(plan.cells)}};
  document["cells"] = std::move(cells);
  return json_text(document);
}

}  // namespace gfxcheck
