#include "dashboards/run_files.hpp"

#include <functional>

#include "dashboards/junit.hpp"
#include "dashboards/site/run_page.hpp"
#include "report/report_folder.hpp"

namespace gfxcheck {
namespace {

void write_both(const fs::path& folder, const std::string& junit, const std::function<std::string()>& page,
                Progress& progress) {
  try {
    write_file(folder / junit_file_name, bytes_of(junit));
    write_file(folder / report_page_name, bytes_of(page()));
  } catch (const Error& error) {
    progress.note(message_unless_interrupted(error));
  }
}

}  // namespace

void remove_run_files(const fs::path& folder) {
  std::error_code absent;
  fs::remove(folder / junit_file_name, absent);
  fs::remove(folder / report_page_name, absent);
}

void write_run_files(const Report& report, const fs::path& folder, Progress& progress) {
  write_both(
      folder, junit_of(report),
      [&] { return site::lone_run_page(ReportFile::load(folder / report_file_name).value()); }, progress);
}

void write_run_files(const MatrixResult& result, const fs::path& folder, Progress& progress) {
  write_both(folder, junit_of(result), [&] { return site::lone_matrix_page(result); }, progress);
}

}  // namespace gfxcheck
