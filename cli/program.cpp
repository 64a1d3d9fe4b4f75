#include "cli/commands.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace gfxcheck::cli {
namespace {

ExitCode complain(std::string_view message, ExitCode code) {
  fmt::print(stderr, "gfxcheck: {}\n", printable(message));
  return code;
}

}  // namespace

ExitCode run_whole_program(const Words& words) {
  if (words.empty() && was_started_by_click()) {
    return run_for_double_click();
  }
  try {
    catch_interrupts();
    const ExitCode code = run_command_line(words);
    // A script that reads a verdict from our output must not get a pass with half of it.
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw trouble("cannot write the output: {}. Check where it goes, and the free space there.",
                    std::generic_category().message(errno));
    }
    return code;
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::interrupted) {
      return complain(error.what(), ExitCode::interrupted);
    }
    return complain(error.what(),
                    error.kind() == Error::Kind::bad_input ? ExitCode::bad_input : ExitCode::no_verdict);
  } catch (const fs::filesystem_error& error) {
    return complain(fmt::format("cannot use {}: {}. Check the path, its permissions and free space.",
                                error.path1().string(), error.code().message()),
                    ExitCode::no_verdict);
  } catch (const std::bad_alloc&) {
    return complain("out of memory. Close other programs, or use a smaller model.", ExitCode::no_verdict);
  } catch (const std::exception& error) {
    if (std::ferror(stdout) != 0) {
      return complain("cannot write the output. Check where it goes, and the free space there.",
                      ExitCode::no_verdict);
    }
    return complain(
        fmt::format("{}. This is a bug in gfxcheck: please report it, with the command.", error.what()),
        ExitCode::no_verdict);
  }
}

}  // namespace gfxcheck::cli
