#include "cli/commands.hpp"

int main(int count,
         char** arguments) {  // NOLINT(bugprone-exception-escape): only if printing an error fails.
  return static_cast<int>(gfxcheck::cli::run_whole_program(gfxcheck::start_program(count, arguments)));
}
