#pragma once

#include <map>
#include <optional>

#include "report/report_set.hpp"

namespace gfxcheck {

// A report that was read for showing or sharing.
struct ReportFile {
  Report report;
  RunSummary summary;
  // A digest of the report's text, so the same report always has the same id.
  std::string id;
  // The folder that has its logs. Empty for a shared report, which holds its own logs and may name no file.
  fs::path folder;

  // These give nothing if the text is some other JSON.
  static std::optional<ReportFile> parse(const std::string& text, const std::string& name);
  static std::optional<ReportFile> load(const fs::path& path);

  // The end of a case's log.
  std::string log_of(const CaseResult& result) const;
};

std::string report_id(std::string_view text);

// What locate and bisect have found. It applies to every failing report of the same build, device and driver.
class Causes {
public:
  explicit Causes(const ReportFiles& files);

  void attach_to(ReportFile& file) const;

private:
  // The keys are set-ups.
  std::multimap<std::string, LocationRecord> locations_;
  std::multimap<std::string, BisectionRecord> bisections_;
};

}  // namespace gfxcheck
