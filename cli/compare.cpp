#include "cli/commands.hpp"
#include "dashboards/terminal_cases.hpp"
#include "report/report_folder.hpp"

namespace gfxcheck::cli {

ExitCode compare(const CompareArguments& arguments) {
  const Report first = report_at(arguments.first);
  const std::vector<CaseComparison> cases = compare_reports(first, report_at(arguments.second));
  fmt::print("{}", arguments.json ? to_json(cases) : terminal_comparison(cases));
  return has_new_failure(cases) ? ExitCode::fault : ExitCode::pass;
}

}  // namespace gfxcheck::cli
