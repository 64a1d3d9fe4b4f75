#include <set>
#include <utility>

#include "causes/locate/steps.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

// The engine's own switches, and those of the runtime below it.
std::set<std::string> variables_for(const Engine& engine, const std::string& device) {
  std::set<std::string> variables = engine.switches(device);
  if (device.starts_with("ROCm")) {
    variables.insert({"HIP_LAUNCH_BLOCKING=1", "HSA_ENABLE_SDMA=0", "ROCBLAS_USE_HIPBLASLT=0"});
  } else if (device.starts_with("CUDA")) {
    variables.insert("CUDA_LAUNCH_BLOCKING=1");
  }
  return variables;
}

class Switchboard {
public:
  explicit Switchboard(const TrialRunner& runner) : runner_(runner) {}

  void try_settings(const SmallestSetup& smallest) {
    const Settings& failing = runner_.original.spec.settings;
    // The largest micro-batch that the smallest failing batch does not fit in, or else a small one.
    const int batch = smallest.shape && smallest.shape->batch > 1 ? smallest.shape->batch - 1 : 8;
    if (batch < failing.micro_batch) {
      add({"--ubatch-size", std::to_string(batch)},
          [&](Trial& trial) { trial.spec.settings.micro_batch = batch; });
    }
    if (failing.kv != KvType::f16) {
      add({"--cache-type-k", "f16", "--cache-type-v", "f16"},
          [](Trial& trial) { trial.spec.settings.kv = KvType::f16; });
    } else {
      try_flash_attention(!failing.flash_attention);
    }
    const char* other_cache = failing.unified_cache ? "--no-kv-unified" : "--kv-unified";
    if (failing.sequences > 1 && takes(other_cache)) {
      add({other_cache}, [&](Trial& trial) { trial.spec.settings.unified_cache = !failing.unified_cache; });
    }
    if (failing.splits() && failing.placement != Placement::layer_split) {
      add({"--split-mode", "layer"},
          [](Trial& trial) { trial.spec.settings.placement = Placement::layer_split; });
    }
    if (failing.splits()) {
      add({"--split-mode", "none"}, [](Trial& trial) {
        trial.spec.settings.placement = Placement::one_device;
        trial.devices.resize(1);
      });
    }
    if (runner_.original.devices.front() != cpu_device) {
      try_fewer_layers();
    }
  }

  void try_variables() {
    for (const std::string& variable :
         variables_for(runner_.setup.engine(), runner_.original.devices.front())) {
      EngineOptions options = runner_.setup.options();
      const Words parts = split(variable, "=");
      if (std::exchange(options.environment[parts[0]], parts[1]) != parts[1]) {
        switches.push_back(run(variable, options, runner_.original));
      }
    }
  }

  std::vector<Switch> switches;

private:
  bool takes(std::string_view flag, std::string_view value = {}) const {
    return runner_.setup.engine().takes_flag(flag, value);
  }

  void try_flash_attention(bool wanted) {
    const Words flags = flash_attention_flags(runner_.setup.engine(), wanted);
    Switch tried = run_flags(flags, [&](Trial& trial) { trial.spec.settings.flash_attention = wanted; });
    tried.change = flags.empty() ? "leaving out --flash-attn" : tried.change;
    switches.push_back(tried);
  }

  Switch run(const std::string& change, const EngineOptions& options, const Trial& trial) const {
    runner_.progress.note(fmt::format("Trying {}.", change));
    try {
      const TrialRunner::Result result = runner_.run(*runner_.setup.engine().restarted_with(options), trial);
      if (result == TrialRunner::Result::other) {
        return {change, Switch::Effect::unknown};
      }
      return {change, result == TrialRunner::Result::passes ? Switch::Effect::cures : Switch::Effect::none};
    } catch (const Error& error) {
      // An older build may not know the flag.
      rethrow_unless_bad_input(error);
      return {change, Switch::Effect::unknown};
    }
  }

  // The flags go after the user's own, which would otherwise overrule the settings.
  Switch run_flags(const Words& flags, const std::function<void(Trial&)>& change) const {
    EngineOptions options = runner_.setup.options();
    options.flags.insert(options.flags.end(), flags.begin(), flags.end());
    Trial trial = runner_.original;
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
      return run_flags(flags, [](Trial& trial) { trial.spec.settings.cpu_may_help = true; });
    };
    Switch best = with_layers(1);
    int failing = runner_.model.gguf.dimension("block_count").value_or(1) + 1;
    for (int passing = 1; best.effect == Switch::Effect::cures && failing - passing > 1;) {
      const int middle = (passing + failing) / 2;
      const Switch tried = with_layers(middle);
      (tried.effect == Switch::Effect::cures ? passing : failing) = middle;
      best = tried.effect == Switch::Effect::cures ? tried : best;
    }
    switches.push_back(best);
  }

  const TrialRunner& runner_;
};

}  // namespace

Words flash_attention_flags(const Engine& engine, bool wanted) {
  if (engine.takes_flag("--flash-attn", "off")) {
    return {"--flash-attn", wanted ? "on" : "off"};
  }
  return wanted ? Words{"--flash-attn"} : Words();
}

std::vector<Switch> try_switches(const TrialRunner& runner, const SmallestSetup& smallest) {
  Switchboard switchboard(runner);
  if (runner.setup.engine().info().capabilities.takes_llama_flags) {
    switchboard.try_settings(smallest);
  }
  switchboard.try_variables();
  return switchboard.switches;
}

}  // namespace gfxcheck
