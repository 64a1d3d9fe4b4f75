#include "engine/llama/launcher.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "engine/llama/build_label.hpp"
#include "host/runtime.hpp"
#include "model/picture.hpp"
#include "support/text.hpp"

namespace gfxcheck::llama {
namespace {

constexpr int usual_batch = 2048;

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

}  // namespace

Launcher::Launcher(Build build, const Environment& environment, const EngineOptions& options)
    : build_(std::move(build)),
      environment_(build_.environment_from(environment)),
      flags_(options.flags),
      timeout_seconds_(options.timeout_seconds),
      wrapper_(options.wrapper) {
  // These would change settings behind our back.
  std::erase_if(environment_, [](const auto& variable) {
    return variable.first.starts_with("LLAMA_") && !is_llama_switch(variable.first);
  });
  // Otherwise an abort starts a debugger, which can take minutes.
  environment_["GGML_NO_BACKTRACE"] = "1";
}

void Launcher::learn_about_build() {
  const auto asking = [&](const char* flag) {
    Command command = bare_command({flag});
    command.environment = without_gpus(environment_);
    return command;
  };
  child::EngineProcess help(asking("--help"), timeout());
  child::EngineProcess version(asking("--version"), timeout());
  const std::optional<Exit> exit = help.watched().wait();
  help_ = help.log();
  if (exit && exit->succeeded()) {
    version.watched().wait();
  } else {
    help_failure_ = help.failure();
  }
  label_ = label_of(build_, version.log());
}

bool Launcher::knows(std::string_view flag, std::string_view value) const {
  // Choices are written as {none,layer,row} or as [on|off|auto].
  const std::string ending =
      value.empty() ? "(?:[, ]|$)" : fmt::format(R"( \S*\b{}\b)", RE2::QuoteMeta(std::string(value)));
  return RE2::PartialMatch(help_,
                           fmt::format("(?m)(?:^|, +){}{}", RE2::QuoteMeta(std::string(flag)), ending));
}

Command Launcher::bare_command(const Words& arguments) const {
  Command command{build_.server(), build_.copy.server.is_single ? Words{"serve"} : Words(), environment_};
  append(command.arguments, arguments);
  command.wrapper = wrapper_;
  command.needed_paths = build_.needed_paths();
  return command;
}

Command Launcher::command(const Words& arguments) const {
  Command command = bare_command(flags_.words());
  append(command.arguments, arguments);
  return command;
}

Command Launcher::command(const Launch& launch, int port) const {
  // The user's flags come after these, and so replace them.
  Command whole = bare_command(setting_arguments(launch));
  append(whole.arguments, placement_arguments(launch));
  append(whole.arguments, flags_.words());
  append(whole.arguments, launch.model->adjustments());
  std::ranges::copy(files_named_in(launch.model->adjustments()), std::back_inserter(whole.needed_paths));
  append(whole.arguments, {"--host", "127.0.0.1", "--port", std::to_string(port), "--model"});
  add_file_argument(whole, fs::absolute(launch.model->paths().front()));
  std::ranges::copy(launch.model->paths(), std::back_inserter(whole.needed_paths));
  if (const Gguf* projector = launch.model->projector()) {
    // The warm-up would reserve memory for the largest picture that the projector takes.
    append(whole.arguments, {"--no-warmup", "--mmproj"});
    add_file_argument(whole, fs::absolute(projector->paths().front()));
    if (launch.devices.front() == cpu_device) {
      whole.arguments.emplace_back("--no-mmproj-offload");
    } else {
      // Older builds would put it on their first GPU.
      whole.environment["MTMD_BACKEND_DEVICE"] = launch.devices.front();
    }
  }
  // Left on, it changes settings until the model fits.
  if (knows("--fit")) {
    append(whole.arguments, {"--fit", "off"});
  }
  if (launch.shares_cores) {
    // Threads that spin while they wait would starve the other processes. No result depends on it.
    whole.environment.emplace("OMP_WAIT_POLICY", "passive");
  }
  if (launch.settings.unified_memory) {
    whole.environment["GGML_CUDA_ENABLE_UNIFIED_MEMORY"] = "1";
  }
  return whole;
}

int Launcher::context_per_sequence(const Launch& launch) {
  constexpr int padding = 256;
  const Gguf* projector = launch.model->projector();
  const int picture = projector != nullptr ? most_picture_tokens(*projector) : 0;
  return (launch.length + picture + padding) / padding * padding;
}

Words Launcher::setting_arguments(const Launch& launch) const {
  const Settings& settings = launch.settings;
  Words words{"--ctx-size",    std::to_string(context_per_sequence(launch) * settings.sequences),
              "--batch-size",  std::to_string(std::max(usual_batch, settings.micro_batch)),
              "--ubatch-size", std::to_string(settings.micro_batch),
              "--parallel",    std::to_string(settings.sequences)};
  if (!flags_.set_cache_type()) {
    const std::string type = settings.cache_type();
    append(words, {"--cache-type-k", type, "--cache-type-v", type});
  }
  if (knows("--flash-attn", "off")) {
    append(words, {"--flash-attn", settings.flash_attention ? "on" : "off"});
  } else if (settings.flash_attention) {
    words.emplace_back("--flash-attn");
  }
  if (const char* cache = settings.unified_cache ? "--kv-unified" : "--no-kv-unified"; knows(cache)) {
    words.emplace_back(cache);
  }
  if (launch.shares_cores && knows("--poll")) {
    append(words, {"--poll", "0"});
  }
  // Builds that name their levels may print buffer sizes only from level 4.
  if (RE2::PartialMatch(help_, R"(- 3: info)")) {
    append(words, {"--verbosity", "4"});
  }
  return words;
}

Words Launcher::placement_arguments(const Launch& launch) const {
  if (launch.devices.front() == cpu_device) {
    Words words{"--device", "none", "--gpu-layers", "0"};
    if (knows("--no-op-offload")) {
      words.emplace_back("--no-op-offload");
    }
    return words;
  }
  const Placement placement = launch.settings.placement;
  // The output counts as one layer, so it takes 2 to put any of the model's own layers on the GPU.
  const int half_of_layers = std::max(launch.model->dimension("block_count").value_or(0) / 2 + 1, 2);
  Words words{"--device", join(launch.devices, ","), "--gpu-layers",
              std::to_string(placement == Placement::partial_offload ? half_of_layers : 999)};
  if (launch.settings.splits()) {
    append(words, {"--split-mode", split_mode_of(placement), "--tensor-split",
                   join(Words(launch.devices.size(), "1"), ",")});
  }
  return words;
}

Environment without_gpus(Environment environment) {
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"}) {
    environment[name] = "-1";
  }
  for (const char* name : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"}) {
    environment[name] = os.null_device;
  }
  for (const char* name : {"GGML_VK_VISIBLE_DEVICES", "VK_INSTANCE_LAYERS"}) {
    environment.erase(name);
  }
  environment["ONEAPI_DEVICE_SELECTOR"] = "*:cpu";
  return environment;
}

}  // namespace gfxcheck::llama
