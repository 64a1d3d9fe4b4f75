#pragma once

#include "matrix/gate.hpp"
#include "runners/follow_up.hpp"

// For a job's summary.
namespace gfxcheck {

std::string markdown_matrix(const MatrixResult& result);
std::string markdown_news(const News& news);

}  // namespace gfxcheck
