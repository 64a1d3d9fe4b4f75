#include "cli/commands.hpp"
#include "dashboards/run_files.hpp"
#include "dashboards/terminal_cases.hpp"
#include "dashboards/terminal_progress.hpp"
#include "dashboards/terminal_summary.hpp"
#include "report/json_values.hpp"
#include "report/policy.hpp"
#include "report/report_folder.hpp"
#include "report/report_json.hpp"
#include "validation/suite.hpp"

namespace gfxcheck::cli {
namespace {

NextSteps next_steps(const CheckArguments& arguments, const fs::path& folder) {
  NextSteps next{{"gfxcheck"}, arguments.request.engine_flags, folder, find_installed_engines()};
  const CheckRequest& request = arguments.request;
  next.locates_by_report =
      request.reference.empty() && request.goldens.empty() && request.timeout == CheckRequest().timeout;
  next.shows_margins = arguments.shows_margins;
  bool dropping = false;
  for (const std::string& word : arguments.command_line) {
    if (word.starts_with("--")) {
      dropping = word.starts_with("--only") || word.starts_with("--out");
    }
    if (!dropping) {
      next.command.push_back(word);
    }
  }
  if (!next.engine_flags.empty()) {
    next.engine_flags.insert(next.engine_flags.begin(), "--");
  }
  return next;
}

// To git bisect, a build that isn't there is one to skip.
void skip_if_absent(const CheckRequest& request) {
  try {
    require_engine(request.engine, Cache::of_user());
  } catch (const Error& error) {
    throw Error(error.kind() == Error::Kind::bad_input ? Error::Kind::trouble : error.kind(), error.what());
  }
}

std::string case_list_json(const std::vector<CaseResult>& cases) {
  Json listed = Json::array();
  for (const CaseResult& each : cases) {
    listed.push_back({{"id", each.id()},
                      {"device", each.device},
                      {"applicable", each.status != Status::skip},
                      {"detail", each.detail}});
  }
  return json_text({{"format", 1}, {"command", "list"}, {"cases", listed}});
}

void set_aside_earlier_report(const fs::path& out, Progress& progress) {
  const fs::path report = out / report_file_name;
  if (fs::is_regular_file(report)) {
    const fs::path kept = fs::path(report).concat(".old");
    move_into_place(report, kept);
    progress.note(fmt::format("{} has an earlier report. It is now {}, and its logs may be replaced.",
                              out.string(), kept.string()));
  }
}

ExitCode run_suite(const CheckArguments& arguments, const CheckRequest& request, TerminalProgress& progress) {
  if (arguments.for_bisect) {
    skip_if_absent(request);
  }
  CheckSetup setup(request, progress);
  if (arguments.lists) {
    const std::vector<CaseResult> cases = setup.list();
    progress.finish();
    fmt::print("{}", arguments.json ? case_list_json(cases) : terminal_case_list(cases));
    return ExitCode::pass;
  }
  const fs::path out = out_folder(arguments, progress);
  remove_run_files(out);
  const Report report = setup.run(out);
  write_run_files(report, out, progress);
  progress.finish();
  fmt::print("{}", arguments.json ? to_json(report) : terminal_summary(report, next_steps(arguments, out)));
  const bool unusable = !report.cases.empty() && report.cases.front().id() == start_case;
  return arguments.for_bisect && unusable ? ExitCode::no_verdict : exit_code_of(judge(report).verdict);
}

}  // namespace

CheckRequest request_of(const CheckArguments& arguments) {
  load_suite(arguments.request.suite);
  CheckRequest request = arguments.request;
  request.runtime = runtime_of(arguments.runtime);
  return request;
}

fs::path out_folder(const CheckArguments& arguments, Progress& progress) {
  fs::path folder = arguments.out.empty() ? new_run_folder(default_out_folder) : fs::path(arguments.out);
  if (const std::error_code error = try_writing_in(folder)) {
    throw bad_input("cannot write in {}: {}. Name another folder with --out.", folder.string(),
                    error.message());
  }
  static std::optional<FileLock> until_the_end;
  if (!arguments.out.empty() && !until_the_end.emplace(folder / ".lock").try_take()) {
    throw bad_input("another gfxcheck is writing in {}. Wait for it, or name another folder with --out.",
                    folder.string());
  }
  set_aside_earlier_report(folder, progress);
  return folder;
}

ExitCode check(const CheckArguments& arguments) {
  TerminalProgress progress;
  return run_suite(arguments, personal_request_of(arguments, progress), progress);
}

ExitCode bench(const CheckArguments& arguments) {
  CheckRequest request = request_of(arguments);
  request.suite = speed_suite;
  TerminalProgress progress;
  return run_suite(arguments, request, progress);
}

}  // namespace gfxcheck::cli
