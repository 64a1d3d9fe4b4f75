#pragma once

#include "report/case_result.hpp"

namespace gfxcheck {

// Whether other engine processes on the same GPU could explain this result.
bool may_be_due_to_company(const CaseResult& result);

// What counts for a case that ran in company, and then again alone.
CaseResult judge_both_tries(CaseResult in_company, CaseResult alone);

}  // namespace gfxcheck
