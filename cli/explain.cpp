#include "cli/commands.hpp"
#include "dashboards/terminal_explanation.hpp"
#include "support/text_input.hpp"

namespace gfxcheck::cli {

ExitCode explain(const ExplainArguments& arguments) {
  LogReader reader;
  read_text_pieces(arguments.log, [&](std::string_view piece) { reader.feed(piece); });
  const Explanation explanation = reader.finish();
  fmt::print("{}", arguments.json ? to_json(explanation) : terminal_explanation(explanation));
  return exit_code_of(explanation.verdict());
}

}  // namespace gfxcheck::cli
