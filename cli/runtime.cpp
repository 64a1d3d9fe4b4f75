#include "host/runtime.hpp"

#include "cli/commands.hpp"

namespace gfxcheck::cli {

Runtime runtime_of(const RuntimeArguments& arguments) {
  const auto path = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional<fs::path>(text);
  };
  Runtime runtime{path(arguments.driver), path(arguments.rocm)};
  for (const std::string& variable : arguments.variables) {
    const size_t equals = variable.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw bad_input("\"{}\" does not set a variable. Write --env NAME=VALUE.", variable);
    }
    runtime.variables[variable.substr(0, equals)] = variable.substr(equals + 1);
  }
  return runtime;
}

Environment environment_of(const RuntimeArguments& arguments) {
  return with_runtime(current_environment(), runtime_of(arguments));
}

}  // namespace gfxcheck::cli
