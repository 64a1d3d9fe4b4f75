#include "cli/commands.hpp"
#include "dashboards/sharing/collector.hpp"
#include "dashboards/sharing/report_store.hpp"
#include "report/json_values.hpp"
#include "support/text.hpp"
#include "support/text_input.hpp"

namespace gfxcheck::cli {
namespace {

void announce(const ServeArguments& arguments, const char* key, const Json& value,
              const std::string& sentence) {
  fmt::print("{}", arguments.json ? json_text({{"format", 1}, {"command", "serve"}, {key, value}})
                                  : printable(sentence) + "\n");
  static_cast<void>(std::fflush(stdout));
}

void remove_reports(const ServeArguments& arguments) {
  if (!fs::exists(arguments.database)) {
    throw bad_input("{} does not exist. Name the collector's with --database.", arguments.database);
  }
  ReportStore store(arguments.database);
  for (const std::string& id : arguments.removals) {
    if (!store.remove(id)) {
      throw bad_input("{} has no report {}. A report's id is the name of its page, without .html.",
                      arguments.database, id);
    }
  }
  announce(arguments, "removed", arguments.removals, "Removed " + join(arguments.removals, ", ") + ".");
}

}  // namespace

ExitCode serve(const ServeArguments& arguments) {
  constexpr size_t largest_token_file = 1'000'000;
  if (!arguments.removals.empty()) {
    remove_reports(arguments);
    return ExitCode::pass;
  }
  const Words tokens =
      split(arguments.token_file.empty() ? environment_variable("GFXCHECK_TOKEN").value_or("")
                                         : read_text(arguments.token_file, largest_token_file),
            " \t\r\n");
  const auto collector =
      make_collector({arguments.database, tokens, arguments.rate, arguments.behind_proxy,
                      gate_of(arguments.matrix), static_cast<int64_t>(arguments.storage_megabytes * 1e6)});
  serve_http(
      {arguments.address, arguments.port, static_cast<size_t>(arguments.megabytes * 1e6)}, *collector,
      [&](const std::string& url) {
        announce(
            arguments, "url", url,
            fmt::format("Serving {} at {}{}", arguments.database, url,
                        tokens.empty() ? " with no token, so every report will be a community report." : ""));
      });
  return ExitCode::pass;
}

}  // namespace gfxcheck::cli
