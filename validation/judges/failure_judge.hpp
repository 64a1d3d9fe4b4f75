#pragma once

#include "report/report.hpp"

namespace gfxcheck {

// Sets the status of a case whose engine did not finish. Faults that it already has stand.
void judge_failure(const Failure& failure, CaseResult& result);

// The same when it was the reference that did not finish, which is never the GPU's fault.
void judge_reference_failure(const Failure& failure, CaseResult& result);

void skip(CaseResult& result, std::string reason, std::string detail);

}  // namespace gfxcheck
