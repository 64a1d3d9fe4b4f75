#include <algorithm>
#include <cmath>

#include <re2/re2.h>

#include "causes/locate/reproduction_script.hpp"
#include "causes/locate/steps.hpp"
#include "support/text.hpp"
#include "support/watched_process.hpp"

namespace gfxcheck {
namespace {

// Sound back ends give a canary a tenth of this or less.
constexpr double telling_divergence = 0.05;

// llama-perplexity judges the second half of its context, and wants two contexts' worth of tokens.
PerplexityRuns runs_for(const TrialRunner& runner, const Trial& trial, const SmallestSetup& smallest,
                        const std::string& model) {
  const Settings& settings = trial.spec.settings;
  const int batch = smallest.shape ? smallest.shape->batch : settings.micro_batch;
  const int wanted = std::max(64, 2 * (smallest.shape ? smallest.shape->context + batch : runner.length()));
  // In whole batches, so that the last is like the others.
  const std::string context = std::to_string((wanted + batch - 1) / batch * batch);
  const std::string cache = settings.cache_type();
  Words shared{"--model",        model,   "--ctx-size",           context,
               "--batch-size",   context, "--ubatch-size",        std::to_string(batch),
               "--cache-type-k", cache,   "--cache-type-v",       cache,
               "--chunks",       "1",     "--kl-divergence-base", "cpu.logits"};
  std::ranges::copy(flash_attention_flags(runner.setup.engine(), settings.flash_attention),
                    std::back_inserter(shared));
  Words on_device{"--device", join(trial.devices, ","), "--gpu-layers", "99", "--kl-divergence"};
  if (settings.splits()) {
    on_device.insert(on_device.end(), {"--split-mode", split_mode_of(settings.placement)});
  }
  std::ranges::copy(runner.setup.engine().perplexity_tool()->flags, std::back_inserter(on_device));
  // The script runs in its own folder.
  for (const std::string& word : runner.model.gguf.adjustments()) {
    shared.push_back(files_of_adjustments({word}).empty() ? word : fs::absolute(word).string());
  }
  Words on_cpu{"--file", numbers_file, "--device", "none", "--gpu-layers", "0"};
  on_cpu.insert(on_cpu.begin(), shared.begin(), shared.end());
  on_device.insert(on_device.begin(), shared.begin(), shared.end());
  return {runner.setup.engine().perplexity_tool()->command, runner.setup.engine().info().variables,
          std::stoi(context), on_cpu, on_device};
}

// A user's PowerShell may be set to run no scripts. So on Windows, these are the commands in the script.
std::vector<Command> commands_for(const PerplexityRuns& runs, const PerplexityTool& tool,
                                  const fs::path& script) {
  const fs::path log = script.parent_path() / "reproduce.log";
  if (os.has_posix_files) {
    return {{"/bin/sh", {fs::absolute(script).string()}, tool.environment, log}};
  }
  const Words start = split(runs.tool, " ");
  std::vector<Command> commands;
  for (Words arguments : {runs.on_cpu, runs.on_device}) {
    arguments.insert(arguments.begin(), start.begin() + 1, start.end());
    commands.push_back({.program = (tool.folder / start.front()).concat(os.program_suffix),
                        .arguments = arguments,
                        .environment = tool.environment,
                        .log = log,
                        .working_folder = fs::absolute(script).parent_path()});
  }
  return commands;
}

// Returns false if the tool succeeded, but its figure is missing. llama.cpp writes its log from a thread that
// it does not wait for, so on a busy machine the last lines can be lost.
bool run_script(const TrialRunner& runner, const PerplexityRuns& runs, Reproduction& reproduction) {
  const PerplexityTool tool = *runner.setup.engine().perplexity_tool();
  if (tool.folder.empty()) {
    return true;
  }
  std::optional<Exit> exit;
  std::string log;
  try {
    for (Command command : commands_for(runs, tool, reproduction.script)) {
      prepend_to_list(command.environment, "PATH", tool.folder.string());
      command.wrapper = runner.setup.options().wrapper;
      command.needed_paths = tool.needed_paths;
      command.needed_paths.push_back(reproduction.script.parent_path());
      std::ranges::copy(runner.model.gguf.paths(), std::back_inserter(command.needed_paths));
      exit = WatchedProcess(command, {runner.setup.options().timeout_seconds, Timeout::Work::uses_processor})
                 .wait();
      log += read_tail(command.log, size_t{1} << 20U);
    }
  } catch (const Error& error) {
    // A wrapper may have no shell, or may hide the folder of the report. The other findings still hold.
    reproduction.result = "no figure: " + message_unless_interrupted(error);
    return true;
  }
  fs::remove(reproduction.script.parent_path() / "cpu.logits");
  // llama-perplexity prints no summary for under 100 tokens. The third column of its table has the same
  // figure.
  static const RE2 first_chunk(R"((?m)^ +1(?: +\S+ ± +\S+){2} +(\S+) ±)");
  if (RE2::PartialMatch(log, R"((?m)^ +1 +-?nan\b)")) {
    reproduction.result = "a perplexity of NaN";
    reproduction.shows_fault = true;
  } else if (std::string value; RE2::PartialMatch(log, first_chunk, &value)) {
    reproduction.result = "Mean KLD " + value;
    reproduction.shows_fault = !(std::abs(std::strtod(value.c_str(), nullptr)) < telling_divergence);
  } else {
    reproduction.result = exit ? "no figure, and it " + exit->describe() : "no answer";
    // Only once the CPU's half is done is it the device that failed.
    reproduction.shows_fault = contains(log, "Final estimate") && (!exit || !exit->succeeded());
    return !exit || !exit->succeeded();
  }
  return true;
}

}  // namespace

Reproduction write_reproduction(const TrialRunner& runner, const Trial& trial, const SmallestSetup& smallest,
                                const fs::path& folder) {
  fs::path model = fs::absolute(runner.model.gguf.paths().front());
  if (runner.model.seed) {
    write_file(folder / model.filename(), MappedFile(model).bytes());
    model = model.filename();
  }
  const PerplexityRuns runs = runs_for(runner, trial, smallest, model.string());
  Reproduction reproduction{write_script(runs, folder)};
  constexpr int most_attempts = 3;
  int attempt = 1;
  while (!run_script(runner, runs, reproduction) && attempt < most_attempts) {
    ++attempt;
  }
  return reproduction;
}

}  // namespace gfxcheck
