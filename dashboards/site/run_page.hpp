#pragma once

#include "dashboards/site/device_run.hpp"
#include "matrix/gate.hpp"

namespace gfxcheck::site {

// A page of the site.
std::string run_page(const ReportFile& file, const std::vector<DeviceRun>& device_runs);

// Each of these pages is one file that needs no other.
std::string lone_run_page(const ReportFile& file);
std::string lone_matrix_page(const MatrixResult& result);

}  // namespace gfxcheck::site
