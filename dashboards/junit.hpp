#pragma once

#include "matrix/gate.hpp"
#include "report/report.hpp"

namespace gfxcheck {

// A test for each cell. Only a pass that was run is a plain pass.
std::string junit_of(const MatrixResult& result);
std::string junit_of(const Report& report);

}  // namespace gfxcheck
