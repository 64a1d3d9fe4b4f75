#include "cli/commands.hpp"
#include "engine/factory.hpp"
#include "scripted_engine.hpp"

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): as in the real program.
  gfxcheck::add_adapter(gfxcheck::scripted::adapter());
  return static_cast<int>(gfxcheck::cli::run_whole_program(gfxcheck::start_program(count, arguments)));
}
