#pragma once

#include "runners/follow_up.hpp"
#include "runners/local.hpp"
#include "runners/prune.hpp"

namespace gfxcheck {

std::string terminal_plan(const MatrixPlan& plan, const std::vector<Lane>& lanes);
std::string terminal_matrix(const MatrixResult& result);
std::string terminal_news(const News& news);
// `is_done` says that the runs have been removed.
std::string terminal_prune(const PrunePlan& plan, bool is_done);

}  // namespace gfxcheck
