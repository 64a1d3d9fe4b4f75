#include "dashboards/sharing/live_site.hpp"

#include <re2/re2.h>

#include "dashboards/site/run_page.hpp"

namespace gfxcheck {

std::optional<std::string> LiveSite::file(const std::string& path) {
  static const RE2 run_page(R"(runs/(\w+)\.html)");
  const std::scoped_lock lock(mutex_);
  if (std::string id; RE2::FullMatch(path, run_page, &id)) {
    const std::optional<ReportFile> found = report_with(id);
    return found ? std::optional(site::run_page(*found, site::device_runs_of(*found))) : std::nullopt;
  }
  catch_up();
  return overview_.contains(path) ? std::optional(overview_.at(path)) : std::nullopt;
}

std::optional<ReportFile> LiveSite::report_with(const std::string& id) {
  const std::optional<std::string> text = store_.text_of(id);
  std::optional<ReportFile> found = text ? ReportFile::parse(*text, id) : std::nullopt;
  if (found) {
    found->id = id;
  }
  return found;
}

void LiveSite::catch_up() {
  // "Since yesterday" goes stale with no new report.
  constexpr double longest_age_seconds = 600;
  if (const int64_t removals = store_.removals(); std::exchange(removals_, removals) != removals) {
    site_ = site::Site(gate_);
    last_number_ = 0;
    unreadable_.clear();
    overview_.clear();
  }
  for (auto entries = store_.entries_after(last_number_); !entries.empty();
       entries = store_.entries_after(last_number_)) {
    overview_.clear();
    for (const ReportStore::Listing& entry : entries) {
      last_number_ = entry.number;
      try {
        if (const std::optional<ReportFile> found = report_with(entry.id)) {
          site_.add(*found, site::device_runs_of(*found));
        }
      } catch (const Error& error) {
        // A later release may have stored it.
        rethrow_unless_bad_input(error);
        unreadable_.push_back({entry.id, error.what()});
      }
    }
  }
  if (overview_.empty() || age_.seconds() > longest_age_seconds) {
    overview_ = site_.overview(unreadable_);
    age_ = {};
  }
}

}  // namespace gfxcheck
