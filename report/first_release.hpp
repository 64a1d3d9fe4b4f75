#pragma once

// Reports of gfxcheck 0.1.0 have no plan and no evidence. They are judged by what they do hold.

#include "report/report.hpp"

namespace gfxcheck {

bool is_from_first_release(const Report& report);

// Gives the report the plan and the evidence that its other fields show.
void infer_plan_and_evidence(Report& report);

}  // namespace gfxcheck
