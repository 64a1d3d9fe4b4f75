#pragma once

#include <vector>

#include "dashboards/site/html.hpp"
#include "report/case_result.hpp"

namespace gfxcheck::site {

// Error by position, against the limit. Nothing if the report has none for this phase.
Html error_plot(const PhaseResult& phase);

struct SpeedPoint {
  std::string build;
  double rate = 0;
  bool is_slower = false;
};

// From the oldest to the newest, and at least one.
Html speed_plot(const std::string& name, const std::vector<SpeedPoint>& points);

}  // namespace gfxcheck::site
