#pragma once

#include <functional>

#include "dashboards/site/device_run.hpp"
#include "dashboards/site/page.hpp"
#include "matrix/gate.hpp"

namespace gfxcheck::site {

// Judges reports by a matrix file. Empty if there is none.
using Gate = std::function<MatrixResult(const ReportSet&)>;

// What is kept of each report, and the pages that are made from all of them.
class Site {
public:
  explicit Site(Gate gate) : gate_(std::move(gate)) {}

  // The report replaces any with the same id.
  void add(const ReportFile& file, std::vector<DeviceRun> device_runs);
  size_t size() const { return device_runs_.size(); }

  // Every file of the site, except the pages of single runs.
  Files overview(const std::vector<UnreadableFile>& unreadable) const;

private:
  Gate gate_;
  std::map<std::string, std::vector<DeviceRun>> device_runs_;
  std::map<std::string, RunSummary> for_gate_;
};

struct Written {
  size_t reports = 0;
  // A message for each file that could not be read.
  Words unreadable;
};

// Pages of reports that are gone are removed. Refuses a folder with a site of some other kind.
Written write_site(const Words& places, const fs::path& folder, const Gate& gate);

}  // namespace gfxcheck::site
