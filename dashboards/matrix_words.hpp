#pragma once

#include "dashboards/terminal_lines.hpp"
#include "matrix/gate.hpp"
#include "runners/follow_up.hpp"

// What every view of a matrix says, as plain text.
namespace gfxcheck {

// Such as "audited, not run".
std::string words_for(CellStatus status);

// The answer, in one word, and what it rests on.
std::string verdict_word(const MatrixResult& result);
std::string tally_of(const MatrixResult& result);

// The build, device, driver and ROCm that a cell really had.
std::string loaded_by(const CellResult& cell);

// What a pass does not cover, and what could not be read.
Lines caveats_of(const MatrixResult& result);

// Empty if there is nothing to tell.
Lines summary_of(const CellNews& news);

std::string change_line(const Difference& change);
std::string bisection_line(const BisectionRecord& bisection);

// Reports may have been removed, so nothing can show that a cell never passed.
inline constexpr const char* no_stored_pass = "No stored report has a pass.";

}  // namespace gfxcheck
