#include "causes/locate/earlier_check.hpp"
#include "cli/commands.hpp"
#include "dashboards/terminal_location.hpp"
#include "dashboards/terminal_progress.hpp"
#include "dashboards/terminal_summary.hpp"
#include "report/report_folder.hpp"

namespace gfxcheck::cli {
namespace {

CheckRequest request_from_report(const CheckArguments& arguments) {
  if (!arguments.request.engine_flags.empty()) {
    throw bad_input("the report has the engine's flags. Leave out either the report or what follows --.");
  }
  const std::optional<CheckRequest> request =
      request_to_repeat(report_at(arguments.report), arguments.request);
  if (!request) {
    throw trouble(
        "no case {}failed in {}, so there is nothing to locate. Check with --suite standard, or with the "
        "--model that goes wrong.",
        arguments.request.only.empty() ? "" : "that --only chooses ", arguments.report);
  }
  return *request;
}

}  // namespace

ExitCode locate(const CheckArguments& arguments) {
  TerminalProgress progress;
  const LocateRequest request{
      arguments.report.empty() ? personal_request_of(arguments, progress) : request_from_report(arguments),
      arguments.other_drivers, arguments.other_rocms, arguments.brief};
  const fs::path out = out_folder(arguments, progress);
  const Location location = gfxcheck::locate(request, out, progress);
  progress.finish();
  if (arguments.json) {
    fmt::print("{}", to_json(location));
  } else if (location.failure) {
    fmt::print("{}", terminal_location(location, out));
  } else {
    fmt::print(
        "No case failed, so there is nothing to locate. Try --suite standard, or the --model that goes "
        "wrong.\n\n{}",
        terminal_summary(location.check, {.folder = out}));
  }
  return location.failure ? ExitCode::pass : ExitCode::no_verdict;
}

}  // namespace gfxcheck::cli
