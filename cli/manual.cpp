#include <fmt/core.h>

#include "cli/usage.hpp"
#include "embedded/manual_roff.hpp"
#include "report/json_output.hpp"
#include "support/text.hpp"

namespace gfxcheck::cli {
namespace {

std::string roff(std::string_view text) {
  return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
}

std::string section(const std::string& name, const Usage& command) {
  std::string arguments;
  std::string list;
  for (const Usage::Option& option : command.options) {
    arguments += option.flag.empty() ? " " + option.value : "";
    if (option.flag != "--help") {
      list += fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", roff(option.flag),
                          option.flag.empty() ? "" : " ", roff(option.value), roff(option.help));
    }
  }
  return fmt::format(".SS \"{}\"\n{}.\n{}.PP\n{}\n", roff(name + " [OPTIONS]" + arguments),
                     roff(command.summary), list, roff(command.footer));
}

}  // namespace

std::string manual_page(const Usage& program) {
  std::string commands;
  for (const Usage& command : program.commands) {
    const std::string name = program.name + " " + command.name;
    commands += command.commands.empty() ? section(name, command) : "";
    for (const Usage& inner : command.commands) {
      commands += section(name + " " + inner.name, inner);
    }
  }
  return replace_all(replace_all(embedded::manual_roff, "%COMMANDS%\n", commands), "%VERSION%",
                     program_version());
}

}  // namespace gfxcheck::cli
