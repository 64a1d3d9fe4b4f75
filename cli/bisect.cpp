#include "cli/commands.hpp"
#include "dashboards/terminal_bisection.hpp"
#include "dashboards/terminal_progress.hpp"

namespace gfxcheck::cli {

ExitCode bisect(const CheckArguments& arguments) {
  const CheckRequest check = request_of(arguments);
  const fs::path folder = arguments.out.empty()
                              ? usual_bisection_folder(default_out_folder, arguments.bisection, check)
                              : fs::path(arguments.out);
  TerminalProgress progress;
  try {
    const Bisection bisection = run_bisection(arguments.bisection, check, folder, progress);
    progress.finish();
    fmt::print("{}", arguments.json ? to_json(bisection) : terminal_bisection(bisection));
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::bad_input) {
      progress.note("The steps so far are kept. The same command goes on from them.");
    }
    throw;
  }
  return ExitCode::pass;
}

}  // namespace gfxcheck::cli
