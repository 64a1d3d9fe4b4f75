#pragma once

#include "diagnosis/audit/audit.hpp"
#include "report/report.hpp"

// An audit's part in a check. The audit only predicts a failure. Running the build decides.
namespace gfxcheck {

// Gives the report an audit, for its host's GPUs, if the build is a HIP one.
void audit_build(const EngineFiles& build, const Environment& environment, const audit::Policy& policy,
                 Report& report);

// Adds to a failed case the audit's findings that would make it fail that way.
void link_to_audit(const audit::Audit& audit, CaseResult& result);

// Whether each ROCm library that the engine really loaded is in `root`.
CaseResult judge_self_contained(const EngineInfo& info, const fs::path& root);

}  // namespace gfxcheck
