#include <iostream>

#include "cli/commands.hpp"
#include "report/report_folder.hpp"

namespace gfxcheck::cli {

ExitCode run_for_double_click() {
  fmt::print(
      "gfxcheck is checking your GPU and its driver. The first time, this can take a few minutes.\n\n");
  // The folder of the program may be one that this user can't write in.
  const fs::path reports = user_cache_folder().value_or(".") / "gfxcheck" / default_out_folder;
  ExitCode code = ExitCode::no_verdict;
  try {
    const fs::path out = new_run_folder(reports);
    code = run_whole_program({"check", "--out", out.string()});
    if (const fs::path page = out / report_page_name; fs::exists(page) && open_for_user(page.string())) {
      fmt::print("\nThe whole report is opening in your browser.\n");
    }
  } catch (const Error& error) {
    fmt::print("gfxcheck: {}\n", printable(error.what()));
  }
  fmt::print("\nPress Enter to close this window.\n");
  static_cast<void>(std::fflush(stdout));
  std::cin.get();
  return code;
}

}  // namespace gfxcheck::cli
