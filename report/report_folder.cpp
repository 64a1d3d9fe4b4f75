#include "report/report_folder.hpp"

#include <algorithm>

#include "report/report_json.hpp"
#include "support/text.hpp"
#include "support/text_input.hpp"

namespace gfxcheck {
namespace {

// File systems count a name's bytes, and Windows refuses the colon of a name such as llama3:8b.
std::string fit_for_file_name(std::string_view name) {
  constexpr size_t most_bytes = 100;
  std::string fit = valid_utf8(name.substr(0, most_bytes));
  std::ranges::replace_if(
      fit,
      [](char letter) {
        return static_cast<unsigned char>(letter) < ' ' || contains(R"(<>:"/\|?*)", {&letter, 1});
      },
      '-');
  return fit;
}

}  // namespace

void ReportFolder::keep_log(CaseResult& result) {
  if (result.log.empty()) {
    return;
  }
  if (result.log != last_log_) {
    last_log_ = result.log;
    std::string stem = fmt::format("logs/{}.{}.{}", fit_for_file_name(result.model), result.scenario,
                                   result.device.empty() ? "any" : result.device);
    while (!log_files_.insert(lower_case(stem)).second) {
      stem += "+";
    }
    last_log_file_ = stem + ".log";
    write_file(path_ / last_log_file_, bytes_of(result.log));
  }
  result.log_file = last_log_file_;
  result.log.clear();
}

void ReportFolder::save(const Report& report) const {
  write_file(path_ / report_file_name, bytes_of(to_json(report)));
}

fs::path report_file_at(const fs::path& place) {
  fs::path file = fs::is_directory(place) ? place / report_file_name : place;
  if (!fs::exists(file)) {
    throw bad_input("there is no report at {}. Give a check's report.json, or its folder.", place.string());
  }
  return file;
}

Report report_at(const fs::path& place) {
  std::optional<Report> report = load_report(report_file_at(place));
  if (!report || report->is_audit) {
    throw bad_input("{} is not the report of a check. Give a check's report.json, or its folder.",
                    place.string());
  }
  return std::move(*report);
}

fs::path new_run_folder(const fs::path& parent) {
  long number = 0;
  for (const fs::path& earlier : list_folder(parent)) {
    number = std::max(number, std::strtol(earlier.filename().string().c_str(), nullptr, 10) % 1'000'000'000);
  }
  std::error_code error;
  fs::create_directories(parent, error);
  while (!error) {
    if (fs::path folder = parent / fmt::format("{:04}", ++number); fs::create_directory(folder, error)) {
      return folder;
    }
  }
  throw bad_input("cannot make a folder in {}: {}. Name another with --out.", fs::absolute(parent).string(),
                  error.message());
}

}  // namespace gfxcheck
