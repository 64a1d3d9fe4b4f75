#pragma once

#include "runners/follow_up.hpp"
#include "runners/local.hpp"

namespace gfxcheck {

std::string terminal_plan(const MatrixPlan& plan, const std::vector<Lane>& lanes);
std::string terminal_matrix(const MatrixResult& result);
std::string terminal_news(const News& news);

}  // namespace gfxcheck
