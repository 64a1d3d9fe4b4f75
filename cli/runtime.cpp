#include "host/runtime.hpp"

#include <boost/tokenizer.hpp>

#include "cli/commands.hpp"

namespace gfxcheck::cli {
namespace {

// A whole command may be given in one pair of quotes, since its own flags would look like ours.
Words wrapper_words(Words given) {
  if (std::error_code no_file; given.size() == 1 && !fs::exists(given.front(), no_file)) {
    const std::string command = given.front();
    try {
      const boost::escaped_list_separator<char> like_a_shell("\\", " \t\n", "\"'");
      const boost::tokenizer words(command, like_a_shell);
      given.assign(words.begin(), words.end());
    } catch (const boost::escaped_list_error&) {
      throw bad_input("--wrapper has a backslash that can't be read. Give each word as --wrapper=WORD.");
    }
    std::erase(given, "");
    if (given.empty()) {
      throw bad_input("--wrapper is empty. Give a command, or leave it out.");
    }
  }
  return given;
}

}  // namespace

Runtime runtime_of(const RuntimeArguments& arguments) {
  const auto path = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional<fs::path>(text);
  };
  Runtime runtime{path(arguments.driver), path(arguments.rocm)};
  runtime.wrapper = wrapper_words(arguments.wrapper);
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
