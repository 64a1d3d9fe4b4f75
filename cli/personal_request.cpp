#include <algorithm>

#include "cli/commands.hpp"
#include "engine/pasted_command.hpp"
#include "support/text_input.hpp"

namespace gfxcheck::cli {
namespace {

constexpr size_t largest_prompt = size_t{1} << 20U;

// llama-cli stands for the build that it is in.
std::string build_of(const std::string& program) {
  const fs::path path = fs::path(program).has_parent_path() ? fs::path(program) : find_program(program);
  if (!fs::exists(path)) {
    throw bad_input("your command line starts with {}, which is not there. Name the build with --engine.",
                    program);
  }
  return (path.stem() == "llama-server" || path.stem() == "llama" ? path : path.parent_path()).string();
}

void add_pasted(const PastedCommand& pasted, CheckArguments& arguments, Progress& progress) {
  CheckRequest& request = arguments.request;
  request.engine_flags = pasted.flags;
  for (const std::string& model : pasted.models) {
    if (std::ranges::count(request.models, model) == 0) {
      request.models.push_back(model);
    }
  }
  if (!arguments.prompt && arguments.prompt_file.empty()) {
    arguments.prompt = pasted.prompt.empty() ? std::nullopt : std::optional(pasted.prompt);
    arguments.prompt_file = pasted.prompt_file;
  }
  for (const std::string& note : pasted.notes) {
    progress.note(note);
  }
  // For a running server, the rest only tells how it was started.
  if (!request.server.empty()) {
    return;
  }
  if (!request.devices.empty() && !pasted.devices.empty() && request.devices != pasted.devices) {
    throw bad_input("--device and your engine flags name different devices. Leave out one of them.");
  }
  request.devices = request.devices.empty() ? pasted.devices : request.devices;
  Words& variables = arguments.runtime.variables;
  variables.insert(variables.begin(), pasted.variables.begin(), pasted.variables.end());
  if (!pasted.program.empty() && request.engine == builtin_engine_name) {
    request.engine = build_of(pasted.program);
  } else if (!pasted.program.empty()) {
    progress.note(fmt::format("Left out {}: --engine names the build.", pasted.program));
  }
}

std::string prompt_in(const CheckArguments& arguments) {
  if (!arguments.prompt && arguments.prompt_file.empty()) {
    return "";
  }
  std::string text = valid_utf8(arguments.prompt.value_or(""));
  if (!arguments.prompt) {
    // As llama.cpp does, it leaves out the line end that an editor adds.
    text = replace_all(read_text(arguments.prompt_file, largest_prompt), "\r\n", "\n");
    text.resize(text.size() - (text.ends_with('\n') ? 1 : 0));
  }
  if (trim(text).empty()) {
    throw bad_input("your prompt is empty. Give the text that goes wrong.");
  }
  return text;
}

}  // namespace

CheckRequest personal_request_of(CheckArguments arguments, Progress& progress) {
  add_pasted(read_pasted_command(arguments.request.engine_flags), arguments, progress);
  arguments.request.prompt = prompt_in(arguments);
  return request_of(arguments);
}

}  // namespace gfxcheck::cli
