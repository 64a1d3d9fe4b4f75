#pragma once

#include <gtest/gtest.h>

#include "matrix/gate.hpp"
#include "report/report.hpp"

namespace gfxcheck {

// A case of the canary "a", with all the evidence that a pass needs.
CaseResult passing_case(const std::string& scenario);
CaseResult failing_case(const std::string& model, const std::string& scenario, const Words& classes);

// Adds the case to the report, and to its plan.
void add_planned(Report& report, const CaseResult& result);

// A matrix of one cell on a gfx1100, and made-up reports of that cell.
class OneCell : public testing::Test {
protected:
  Report report(const std::vector<CaseResult>& more = {}, double days_ago = 0) const;

  // As a gate does, this judges what a reader gets from each report's JSON.
  CellStatus status(const std::vector<Report>& reports) const;
  CellStatus status_of_texts(const Words& texts) const;

  Matrix matrix = Matrix::parse(
      R"({"format": 1, "max_age_days": 2, "engines": {"e": {"builtin": true}}, "targets": {"gfx1100": {}}})",
      "m");
  Cell cell = plan_matrix(matrix).cells.front();
  CellRecord wanted{cell.names, "bytes", {{"flags", "-fa on"}}};
};

}  // namespace gfxcheck
