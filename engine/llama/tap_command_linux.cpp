#include "engine/llama/tap_command.hpp"
#include "engine/llama/tracer/record.hpp"

namespace gfxcheck::llama {

std::string known_tap_obstacle(const Build& /*build*/) {
  return "";
}

Command with_tap(Command command, const Build& /*build*/) {
  const fs::path folder = install_root() / GFXCHECK_TAP_DIR;
  if (!fs::exists(folder / GFXCHECK_TAP_NAME)) {
    throw trouble("{} is missing from {}. Install gfxcheck again.", GFXCHECK_TAP_NAME, folder.string());
  }
  // The loader ignores a preload path with a space in it, but its search path may have one.
  prepend_to_list(command.environment, "LD_LIBRARY_PATH", folder.string());
  if (command.environment.contains(tracer::file_variable)) {
    prepend_to_list(command.environment, "LD_PRELOAD", GFXCHECK_TRACER_NAME);
  }
  prepend_to_list(command.environment, "LD_PRELOAD", GFXCHECK_TAP_NAME);
  return command;
}

}  // namespace gfxcheck::llama
