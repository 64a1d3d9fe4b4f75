#pragma once

#include "validation/case_runner.hpp"

namespace gfxcheck {

// Has the reference read what an engine wrote, and adds that text and its findings to `result`.
// Returns the reference's failure, if it has one.
std::optional<Failure> judge_generation(Generation generation, const Launch& launch,
                                        const GoldenAndReference& expected, CaseResult& result);

}  // namespace gfxcheck
