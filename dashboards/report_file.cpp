#include "dashboards/report_file.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "report/report_folder.hpp"
#include "report/report_json.hpp"
#include "support/sha256.hpp"
#include "support/text_input.hpp"

namespace gfxcheck {
namespace {

std::string setup_of(const ReportFile& file) {
  const RunSummary& run = file.summary;
  return join({file.report.engine.sha256, run.fact("label"), run.fact("device"), run.fact("driver"),
               run.fact("rocm")},
              "\n");
}

// A cause that can't be read costs a page only one section, so it is passed over.
template <class Record>
void add_cause(std::multimap<std::string, Record>& causes, Record (*load)(const fs::path&),
               const fs::path& cause, const std::vector<fs::path>& reports) {
  try {
    const Record record = load(cause);
    for (const fs::path& path : reports) {
      const std::optional<ReportFile> failed = ReportFile::load(path);
      if (failed && failed->summary.verdict() == Verdict::fail && !failed->summary.community) {
        causes.emplace(setup_of(*failed), record);
      }
    }
  } catch (const Error& error) {
    message_unless_interrupted(error);
  }
}

Words faults_explained_by(const LocationRecord& location) {
  return location.header.faults;
}
Words faults_explained_by(const BisectionRecord& bisection) {
  return {bisection.fault_class};
}

// A cause belongs to a report only if it is about one of that report's own faults.
template <class Record>
std::optional<Record> cause_for(const std::multimap<std::string, Record>& causes, const ReportFile& file) {
  const Words faults = classes_of(file.report.all_findings(), Severity::fault);
  std::optional<Record> cause;
  for (auto [each, end] = causes.equal_range(setup_of(file)); each != end; ++each) {
    if (std::ranges::find_first_of(faults, faults_explained_by(each->second)) != faults.end()) {
      cause = each->second;
    }
  }
  return cause;
}

}  // namespace

std::string report_id(std::string_view text) {
  constexpr size_t digits = 24;
  return sha256(bytes_of(text)).substr(0, digits);
}

std::optional<ReportFile> ReportFile::parse(const std::string& text, const std::string& name) {
  std::optional<Report> report = read_report(parse_json(text, name), name);
  if (!report) {
    return std::nullopt;
  }
  RunSummary summary = summarise(*report, name);
  // Git may check it out with either line ending.
  std::string id = contains(text, "\r") ? report_id(replace_all(text, "\r", "")) : report_id(text);
  return ReportFile{std::move(*report), std::move(summary), std::move(id)};
}

std::optional<ReportFile> ReportFile::load(const fs::path& path) {
  std::optional<ReportFile> file = parse(read_text(path, largest_report), path.string());
  if (file && !file->report.origin) {
    file->folder = fs::absolute(path).parent_path();
  }
  return file;
}

std::string ReportFile::log_of(const CaseResult& result) const {
  constexpr size_t longest = 6000;
  const std::string& name = result.log_file;
  if (folder.empty()) {
    return report.logs.contains(name) ? report.logs.at(name) : "";
  }
  const fs::path log = folder / name;
  if (std::error_code absent;
      !name.ends_with(".log") || !fs::is_regular_file(log, absent) || !is_inside(log, folder)) {
    return "";
  }
  const std::string tail = read_tail(log, longest);
  // Half a line might hold half a secret, which nothing would recognise.
  return valid_utf8(tail.size() < longest ? tail : tail.substr(std::min(tail.find('\n'), longest - 1) + 1));
}

Causes::Causes(const ReportFiles& files) {
  for (const fs::path& path : files.files) {
    if (path.filename() == location_file_name) {
      add_cause(locations_, load_location, path, {path.parent_path() / report_file_name});
    }
  }
  for (const fs::path& folder : files.bisections) {
    std::vector<fs::path> steps;
    for (const fs::path& step : list_folder(folder / bisection_runs_folder)) {
      if (fs::exists(step / report_file_name)) {
        steps.push_back(step / report_file_name);
      }
    }
    add_cause(bisections_, load_bisection, folder / bisection_result_file, steps);
  }
}

void Causes::attach_to(ReportFile& file) const {
  if (file.summary.verdict() == Verdict::fail && !file.folder.empty()) {
    file.report.location = cause_for(locations_, file);
    file.report.bisection = cause_for(bisections_, file);
  }
}

}  // namespace gfxcheck
