#include "engine/child/protocol.hpp"
#include "engine/llama/tap_command.hpp"

namespace gfxcheck::llama {
namespace {

// Empty if there is none.
fs::path server_library_of(const Build& build) {
  for (const char* name : {"llama-server-impl.dll", "libllama-server-impl.dll"}) {
    if (fs::path library = build.server().parent_path() / name; fs::exists(library)) {
      return library;
    }
  }
  return {};
}

}  // namespace

std::string known_tap_obstacle(const Build& build) {
  return build.copy.server.is_single || server_library_of(build).empty()
             ? "on Windows gfxcheck's library needs a llama-server.exe with its llama-server-impl.dll"
             : "";
}

Command with_tap(Command command, const Build& build) {
  const fs::path folder = install_root() / GFXCHECK_TAP_DIR;
  for (const char* name : {"gfxcheck-tap.exe", GFXCHECK_TAP_NAME, GFXCHECK_TRACER_NAME}) {
    if (!fs::exists(folder / name)) {
      throw trouble("{} is missing from {}. Unzip gfxcheck again.", name, folder.string());
    }
  }
  command.program = folder / "gfxcheck-tap.exe";
  command.environment[child::server_library_variable] = server_library_of(build).make_preferred().string();
  return command;
}

}  // namespace gfxcheck::llama
