#pragma once

#include "runners/local.hpp"

// What cmake/GfxcheckMatrix.cmake asks for when CTest starts.
namespace gfxcheck {

// A call of gfxcheck_cell() for each cell.
std::string ctest_script(const std::vector<Cell>& cells, const std::vector<Lane>& lanes);

// CTest's resource specification: a type for each target, and a slot for each lane.
std::string ctest_resources(const std::vector<Lane>& lanes);

// The GPU of that target which CTest gave this process, if it gave one.
std::optional<std::string> gpu_from_ctest(const std::string& target);

}  // namespace gfxcheck
