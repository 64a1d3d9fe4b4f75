#pragma once

#include "dashboards/report_file.hpp"
#include "dashboards/site/mark.hpp"

namespace gfxcheck::site {

// A row of the grid.
struct Setup {
  // A gfx target, "software", or the name of some other GPU.
  std::string target;
  bool community = false;
  std::string driver;
  std::string rocm;

  // The driver and ROCm, in words.
  std::string stack() const;
  auto operator<=>(const Setup&) const = default;
};

// What one report shows of one GPU. Its texts are clipped.
struct DeviceRun {
  // `run.path` is the path of the run's page in the site.
  RunSummary run;
  Setup setup;
  std::string device;
  // Runs of the same track differ only by what may change overnight, and have a history.
  std::string track;
  // The engine's name in the matrix file. Empty if the run is no cell.
  std::string engine;
  std::string build_name;
  std::string engine_sha256;
  bool builtin = false;
  Mark mark = Mark::untested;
  // The run passed, but it is too little to count as a pass of this GPU.
  bool partial = false;
  // Why it did not pass.
  std::string message;
  std::string fault;
  std::string workaround;
  std::string first_bad;
};

std::string page_of_run(const std::string& id);

// It gives at least one, even for a run that found no device.
std::vector<DeviceRun> device_runs_of(const ReportFile& file);

}  // namespace gfxcheck::site
