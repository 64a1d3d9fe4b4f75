#include <algorithm>
#include <cmath>

#include <re2/re2.h>

#include "causes/locate/steps.hpp"
#include "support/text.hpp"
#include "support/watched_process.hpp"

namespace gfxcheck {
namespace {

// Sound back ends give a canary a tenth of this or less.
constexpr double telling_divergence = 0.05;

// llama-perplexity judges the second half of its context, and wants two contexts' worth of tokens.
std::string script_text(const TrialRunner& runner, const Trial& trial, const SmallestSetup& smallest,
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
  std::string variables;
  for (const auto& [name, value] : runner.setup.engine().info().variables) {
    variables += fmt::format("export {}\n", shell_quote(fmt::format("{}={}", name, value)));
  }
  return fmt::format(
      "#!/bin/sh\n"
      "# Compares a device's logits with the CPU's, by llama.cpp's own {4}, which must be on PATH.\n"
      "# A sound device gives a \"KL Divergence\" near 0.\n"
      "set -e\ncd \"$(dirname \"$0\")\"\n{0}"
      "seq {1} >numbers.txt\n"
      "{4} {2} --file numbers.txt --device none --gpu-layers 0\n"
      "{4} {2} {3}\n",
      variables, context, shell_command(shared), shell_command(on_device),
      runner.setup.engine().perplexity_tool()->command);
}

// Returns false if the tool succeeded, but its figure is missing. llama.cpp writes its log from a thread that
// it does not wait for, so on a busy machine the last lines can be lost.
bool run_script(const TrialRunner& runner, Reproduction& reproduction) {
  const PerplexityTool tool = *runner.setup.engine().perplexity_tool();
  if (tool.folder.empty()) {
    return true;
  }
  Command command{"/bin/sh",
                  {fs::absolute(reproduction.script).string()},
                  tool.environment,
                  reproduction.script.parent_path() / "reproduce.log"};
  prepend_to_list(command.environment, "PATH", tool.folder.string());
  command.wrapper = runner.setup.options().wrapper;
  command.needed_paths = tool.needed_paths;
  command.needed_paths.push_back(reproduction.script.parent_path());
  std::ranges::copy(runner.model.gguf.paths(), std::back_inserter(command.needed_paths));
  std::optional<Exit> exit;
  try {
    exit = WatchedProcess(command, {runner.setup.options().timeout_seconds, Timeout::Work::uses_processor})
               .wait();
  } catch (const Error& error) {
    // A wrapper may have no shell, or may hide the folder of the report. The other findings still hold.
    reproduction.result = "no figure: " + message_unless_interrupted(error);
    return true;
  }
  const std::string log = read_tail(command.log, size_t{1} << 20U);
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
  Reproduction reproduction{folder / "reproduce.sh"};
  write_file(reproduction.script, bytes_of(script_text(runner, trial, smallest, model.string())));
  constexpr int most_attempts = 3;
  int attempt = 1;
  while (!run_script(runner, reproduction) && attempt < most_attempts) {
    ++attempt;
  }
  return reproduction;
}

}  // namespace gfxcheck
