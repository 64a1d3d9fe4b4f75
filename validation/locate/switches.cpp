#include <set>
#include <utility>

#include <re2/re2.h>

#include "support/text.hpp"
#include "validation/locate/steps.hpp"

namespace gfxcheck {
namespace {

// Those that this build reads, found in its own files. `family` is VK, CUDA or CPU.
std::set<std::string> variables_in(const llama::Build& build, const std::string& family) {
  // Each of these takes the most exact of its choices. The others take 1.
  const std::map<std::string, std::string> values{{"GGML_CUDA_CUBLAS_COMPUTE_TYPE", "f32"},
                                                  {"GGML_CUDA_MMQ_PREC", "q8"}};
  const RE2 name(
      fmt::format(R"(\x00(LLAMA_\w+_DISABLE|GGML_{}_(?:(?:DISABLE|NO|FORCE_CUBLAS|FORCE_MM)\w*|\w+_DISABLE|)"
                  R"(CUBLAS_COMPUTE_TYPE|MMQ_PREC))\b)",
                  family),
      RE2::Latin1);
  std::vector<fs::path> files = build.libraries;
  files.push_back(build.server());
  std::set<std::string> found;
  for (const fs::path& path : files) {
    const MappedFile file(path);
    const std::string_view contents = text_of(file.bytes());
    re2::StringPiece rest(contents.data(), contents.size());
    for (std::string variable; RE2::FindAndConsume(&rest, name, &variable);) {
      if (variable.starts_with("GGML_") || is_llama_switch(variable)) {
        found.insert(fmt::format("{}={}", variable, values.contains(variable) ? values.at(variable) : "1"));
      }
    }
  }
  return found;
}

std::set<std::string> variables_for(const std::optional<llama::Build>& build, const std::string& device) {
  const bool vulkan = device.starts_with("Vulkan");
  std::set<std::string> variables;
  if (build) {
    variables = variables_in(*build, device == cpu_device ? "CPU" : (vulkan ? "VK" : "CUDA"));
  } else if (vulkan) {
    variables = {"GFXCHECK_VK_DISABLE=matrices", "GFXCHECK_VK_DISABLE=dots", "GFXCHECK_VK_LANES=32"};
  }
  if (device.starts_with("ROCm")) {
    variables.insert({"HIP_LAUNCH_BLOCKING=1", "HSA_ENABLE_SDMA=0", "ROCBLAS_USE_HIPBLASLT=0"});
  } else if (device.starts_with("CUDA")) {
    variables.insert("CUDA_LAUNCH_BLOCKING=1");
  }
  return variables;
}

class Switchboard {
public:
  explicit Switchboard(const Lab& lab) : lab_(lab) {}

  void try_settings(const SmallestSetup& smallest) {
    const Settings& failing = lab_.original.script.settings;
    // The largest micro-batch that the smallest failing batch does not fit in, or else a small one.
    const int batch = smallest.shape && smallest.shape->batch > 1 ? smallest.shape->batch - 1 : 8;
    if (batch < failing.micro_batch) {
      add({"--ubatch-size", std::to_string(batch)},
          [&](Trial& trial) { trial.script.settings.micro_batch = batch; });
    }
    if (failing.kv != KvType::f16) {
      add({"--cache-type-k", "f16", "--cache-type-v", "f16"},
          [](Trial& trial) { trial.script.settings.kv = KvType::f16; });
    } else {
      try_flash_attention(!failing.flash_attention);
    }
    const char* other_cache = failing.unified_cache ? "--no-kv-unified" : "--kv-unified";
    if (failing.sequences > 1 && takes(other_cache)) {
      add({other_cache}, [&](Trial& trial) { trial.script.settings.unified_cache = !failing.unified_cache; });
    }
    if (failing.splits() && failing.placement != Placement::layer_split) {
      add({"--split-mode", "layer"},
          [](Trial& trial) { trial.script.settings.placement = Placement::layer_split; });
    }
    if (failing.splits()) {
      add({"--split-mode", "none"}, [](Trial& trial) {
        trial.script.settings.placement = Placement::one_device;
        trial.devices.resize(1);
      });
    }
    if (lab_.original.devices.front() != cpu_device) {
      try_fewer_layers();
    }
  }

  void try_variables() {
    for (const std::string& variable : variables_for(lab_.setup.build(), lab_.original.devices.front())) {
      EngineOptions options = lab_.setup.options();
      const Words parts = split(variable, "=");
      if (std::exchange(options.environment[parts[0]], parts[1]) != parts[1]) {
        switches.push_back(run(variable, options, lab_.original));
      }
    }
  }

  std::vector<Switch> switches;

private:
  bool takes(std::string_view flag, std::string_view value = {}) const {
    return lab_.setup.engine().takes_flag(flag, value);
  }

  void try_flash_attention(bool wanted) {
    const Words flags = flash_attention_flags(lab_.setup.engine(), wanted);
    Switch tried = run_flags(flags, [&](Trial& trial) { trial.script.settings.flash_attention = wanted; });
    tried.change = flags.empty() ? "leaving out --flash-attn" : tried.change;
    switches.push_back(tried);
  }

  Switch run(const std::string& change, const EngineOptions& options, const Trial& trial) const {
    lab_.progress.note(fmt::format("Trying {}.", change));
    try {
      const Lab::Result result = lab_.run(*lab_.setup.engine_with(options), trial);
      if (result == Lab::Result::other) {
        return {change, Switch::Effect::unknown};
      }
      return {change, result == Lab::Result::passes ? Switch::Effect::cures : Switch::Effect::none};
    } catch (const Error& error) {
      // An older build may not know the flag.
      return error.kind() == Error::Kind::bad_input ? Switch{change, Switch::Effect::unknown} : throw;
    }
  }

  // The flags go after the user's own, which would otherwise overrule the settings.
  Switch run_flags(const Words& flags, const std::function<void(Trial&)>& change) const {
    EngineOptions options = lab_.setup.options();
    options.flags.insert(options.flags.end(), flags.begin(), flags.end());
    Trial trial = lab_.original;
    change(trial);
    return run(join(flags, " "), options, trial);
  }

  void add(const Words& flags, const std::function<void(Trial&)>& change) {
    switches.push_back(run_flags(flags, change));
  }

  // The most layers that can stay on the device, or else the result with one.
  void try_fewer_layers() {
    const auto with_layers = [&](int layers) {
      Words flags{"--gpu-layers", std::to_string(layers)};
      if (takes("--no-op-offload")) {
        flags.emplace_back("--no-op-offload");
      }
      return run_flags(flags, [](Trial& trial) { trial.script.settings.cpu_may_help = true; });
    };
    Switch best = with_layers(1);
    int failing = lab_.subject.model.dimension("block_count").value_or(1) + 1;
    for (int passing = 1; best.effect == Switch::Effect::cures && failing - passing > 1;) {
      const int middle = (passing + failing) / 2;
      const Switch tried = with_layers(middle);
      (tried.effect == Switch::Effect::cures ? passing : failing) = middle;
      best = tried.effect == Switch::Effect::cures ? tried : best;
    }
    switches.push_back(best);
  }

  const Lab& lab_;
};

}  // namespace

Words flash_attention_flags(const Engine& engine, bool wanted) {
  if (engine.takes_flag("--flash-attn", "off")) {
    return {"--flash-attn", wanted ? "on" : "off"};
  }
  return wanted ? Words{"--flash-attn"} : Words();
}

std::vector<Switch> try_switches(const Lab& lab, const SmallestSetup& smallest) {
  Switchboard switchboard(lab);
  if (lab.setup.build()) {
    switchboard.try_settings(smallest);
  }
  switchboard.try_variables();
  return switchboard.switches;
}

}  // namespace gfxcheck
