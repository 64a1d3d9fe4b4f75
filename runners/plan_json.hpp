#pragma once

#include "runners/local.hpp"

namespace gfxcheck {

// The lanes that could run a cell, by their GPUs.
Words places_for(const Cell& cell, const std::vector<Lane>& lanes);

// Each cell, and where it would run.
std::string plan_json(const MatrixPlan& plan, const std::vector<Lane>& lanes);

}  // namespace gfxcheck
