#pragma once

#include <mutex>

#include "dashboards/sharing/report_store.hpp"
#include "dashboards/site/site.hpp"
#include "support/stopwatch.hpp"

namespace gfxcheck {

// The dashboard of a collector's reports. It catches up when it is looked at, so uploads don't wait for it.
class LiveSite {
public:
  LiveSite(const fs::path& database, site::Gate gate) : store_(database), gate_(std::move(gate)) {}

  std::optional<std::string> file(const std::string& path);

private:
  std::optional<ReportFile> report_with(const std::string& id);
  void catch_up();

  std::mutex mutex_;
  ReportStore store_;
  site::Gate gate_;
  site::Site site_{gate_};
  int64_t last_number_ = 0;
  int64_t removals_ = 0;
  std::vector<UnreadableFile> unreadable_;
  site::Files overview_;
  Stopwatch age_;
};

}  // namespace gfxcheck
