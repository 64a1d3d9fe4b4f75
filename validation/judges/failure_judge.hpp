#pragma once

#include "report/report.hpp"

namespace gfxcheck {

// Sets the status of a case whose engine did not finish. Faults that it already has stand.
void judge_failure(const Failure& failure, CaseResult& result);

// The same when it was the reference that did not finish, which is never the GPU's fault.
void judge_reference_failure(const Failure& failure, CaseResult& result);

void skip(CaseResult& result, std::string reason, std::string detail);

// `ending` says how a process ended.
bool is_illegal_instruction(const std::string& ending);
inline constexpr const char* other_cpu_remedy =
    "The build was probably made for a newer CPU than this one. Take a release archive, or build it on this "
    "machine, or with -DGGML_NATIVE=OFF.";

}  // namespace gfxcheck
