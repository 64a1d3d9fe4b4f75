#pragma once

#include "report/report.hpp"

namespace gfxcheck {

// Adds a case's operations to its model's, if the case was judged. The canaries' cases come before those
// of the user's models.
void add_to_coverage(const CaseResult& result, std::vector<ModelRecord>& models);

}  // namespace gfxcheck
