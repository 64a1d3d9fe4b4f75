#pragma once

#include "validation/check_setup.hpp"

namespace gfxcheck {

// The check that repeats one failure of a report, with the cases that ran before it in the same process.
// A failure of the user's own model comes before a canary's. `given` has what the command line says: its
// engine and its globs, if it has any, replace the report's. Nothing if no such case failed.
std::optional<CheckRequest> request_to_repeat(const Report& report, CheckRequest given);

}  // namespace gfxcheck
