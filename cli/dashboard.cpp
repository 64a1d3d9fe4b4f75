#include "cli/commands.hpp"
#include "dashboards/site/site.hpp"
#include "dashboards/terminal_lines.hpp"
#include "report/json_values.hpp"
#include "support/text.hpp"

namespace gfxcheck::cli {

site::Gate gate_of(const MatrixArguments& arguments) {
  if (arguments.file.empty()) {
    return {};
  }
  Matrix::load(arguments.file);
  return [arguments](const ReportSet& reports) { return gate_reports(arguments, reports); };
}

ExitCode dashboard(const DashboardArguments& arguments) {
  const site::Written written = site::write_site(arguments.reports, arguments.out, gate_of(arguments.matrix));
  const std::string index = (fs::path(arguments.out) / "index.html").string();
  for (const std::string& message : written.unreadable) {
    fmt::print(stderr, "Left out: {}\n", printable(message));
  }
  fmt::print("{}", arguments.json
                       ? json_text({{"format", 1},
                                    {"command", "dashboard"},
                                    {"index", index},
                                    {"reports", written.reports},
                                    {"unreadable", written.unreadable}})
                       : terminal_text({{fmt::format("The site has {}. Open {}",
                                                     counted(written.reports, "report"), index)}}));
  return ExitCode::pass;
}

}  // namespace gfxcheck::cli
