#include "engine/llama/llama_engine.hpp"

#include <algorithm>

#include "engine/llama/build_info.hpp"
#include "engine/llama/known_names.hpp"
#include "engine/llama/loopback_server.hpp"
#include "engine/llama/server_session.hpp"
#include "engine/llama/switches.hpp"
#include "engine/llama/tap_session.hpp"
#include "engine/llama/tokenizing.hpp"
#include "engine/llama/tracer/record.hpp"
#include "host/backend.hpp"

namespace gfxcheck::llama {
namespace {

// Runs through the tap until the build shows that the tap can't work in it, and from then on through the
// server.
class LlamaSession : public Session {
public:
  LlamaSession(const Launcher& launcher, const EngineInfo& info, Launch launch)
      : launcher_(launcher), info_(info), launch_(std::move(launch)) {}

  Outcome run(const Scenario& scenario, Capture& capture) override {
    constexpr int most_ports = 3;
    while (true) {
      if (!session_ || (uses_tap_ && !can_tap())) {
        open();
      }
      Outcome outcome = session_->run(scenario, capture);
      if (outcome.failure && had_no_port(*outcome.failure) && ++ports_lost_ < most_ports) {
        session_.reset();
      } else if (!uses_tap_ || can_tap()) {
        return outcome;
      }
    }
  }

private:
  bool can_tap() const { return launcher_.build().tap_obstacle->empty(); }

  void open() {
    const Timeout timeout = child::timeout_for(launch_, info_, launcher_.timeout().idle_seconds);
    uses_tap_ = can_tap();
    session_ = uses_tap_ ? open_tap_session(launcher_, info_, launch_, timeout)
                         : open_server_session(launcher_, launch_, timeout);
  }

  const Launcher& launcher_;
  const EngineInfo& info_;
  Launch launch_;
  std::unique_ptr<Session> session_;
  bool uses_tap_ = false;
  int ports_lost_ = 0;
};

Environment environment_for_build(const EngineOptions& options) {
  Environment environment = options.hides_gpus ? without_gpus(options.environment) : options.environment;
  if (options.trace) {
    environment[tracer::file_variable] = options.trace->file.string();
    if (options.trace->allows_fusion) {
      environment[tracer::fused_variable] = "1";
    }
  }
  return environment;
}

class LlamaEngine : public Engine {
public:
  LlamaEngine(const Build& build, const EngineOptions& options)
      : launcher_(build, environment_for_build(options), options), given_environment_(options.environment) {
    if (build.server().extension() != os.program_suffix) {
      throw bad_input("{} can't run on {}. Check it on its own system, or audit it here.",
                      build.server().string(), os.name);
    }
    launcher_.learn_about_build();
    found_ = read_build_info(launcher_);
    constexpr const char* visible = "GGML_VK_VISIBLE_DEVICES";
    // llama.cpp hides a software device unless it is named.
    if (options.allow_software && !found_.info.failure && found_.info.devices.empty() &&
        !options.environment.contains(visible)) {
      Launcher with_software = launcher_;
      with_software.set_variable(visible, "0");
      if (BuildInfo found = read_build_info(with_software); !found.info.devices.empty()) {
        launcher_ = with_software;
        found_ = std::move(found);
      }
    }
  }

  const EngineInfo& info() const override { return found_.info; }

  std::vector<std::string> blind_spots() const override {
    std::vector<std::string> sentences = found_.info.blind_spots;
    if (const std::string obstacle = build().tap_obstacle->text(); !obstacle.empty()) {
      sentences.push_back(
          fmt::format("It was checked through its own server, because {}. The server gives one row of logits "
                      "for each batch, and locate can't name an operation.",
                      obstacle));
      sentences.emplace_back(
          "Its log shows that the weights were on the device, but not that every operation ran there.");
    }
    return sentences;
  }

  std::variant<Settings, std::string> adapt(const Scenario& scenario, const Gguf& model) const override {
    const Placement placement = scenario.settings.placement;
    // Where no back end splits by rows, older builds split by layers and say nothing.
    if ((placement == Placement::row_split && !splits_rows()) ||
        (placement == Placement::tensor_split && !launcher_.knows("--split-mode", "tensor"))) {
      return fmt::format("This build has no --split-mode {} for its devices.", split_mode_of(placement));
    }
    const UserFlags& flags = launcher_.flags();
    if (const int budget = model.dimension("attention.indexer.top_k").value_or(0);
        budget > 0 && scenario.length() > budget && lacks_sparse_attention(build())) {
      return fmt::format("This build has no sparse attention, which the model needs beyond {} tokens.",
                         budget);
    }
    if (model.projector() != nullptr && !(build().tap_obstacle->empty() && launcher_.knows("--mmproj"))) {
      return "A picture needs a server that takes --mmproj, and that the tap works in.";
    }
    std::optional<Settings> settings =
        flags.applied_to(scenario.settings, model.dimension("block_count").value_or(0));
    if (!settings || !flags.leave_room_for(scenario.length(), *settings)) {
      return "The engine flags that you gave rule out this scenario's settings.";
    }
    if (model.projector() != nullptr && !flags.set_micro_batch()) {
      // llama.cpp's default. Some models need a whole picture in one micro-batch.
      settings->micro_batch = 512;
    }
    return *settings;
  }

  std::unique_ptr<Engine> restarted_with(const EngineOptions& options) const override {
    return make_llama_engine(build(), options);
  }

  uint64_t memory_for(const Launch& launch) const override {
    const uint64_t ours =
        static_cast<uint64_t>(Launcher::context_per_sequence(launch)) * launch.settings.sequences;
    return usual_memory_for(launch, launcher_.flags().context_for(*launch.model).value_or(ours));
  }

  std::optional<PromptTokens> tokenize(const Gguf& model, const Prompt& prompt) const override {
    return found_.info.failure ? std::nullopt : tokenize_on_cpu(launcher_, model, prompt);
  }

  std::optional<std::string> lacks(const Gguf& model) const override {
    return unknown_name_in(model, build());
  }

  bool has_kernels_for(const Tensor& weights, const std::string& device) const override {
    if (!build().tap_obstacle->empty()) {
      return false;
    }
    if (!missing_kernels_) {
      missing_kernels_ = read_missing_kernels(launcher_);
    }
    return !missing_kernels_->contains({device, weights.format->id, weights.holds_experts()});
  }

  Environment environment_from(const Environment& given) const override {
    return build().copy.applied_to(given);
  }

  std::optional<EngineFiles> files() const override {
    EngineFiles files{build().root(), build().libraries, build().library_folders};
    files.binaries.insert(files.binaries.begin(), build().server());
    return files;
  }

  std::set<std::string> switches(const std::string& device) const override {
    return switches_in(build(), device);
  }

  std::optional<std::string> trace_obstacle() const override {
    if (build().libraries.empty()) {
      return Engine::trace_obstacle();
    }
    if (const std::string obstacle = build().tap_obstacle->text(); !obstacle.empty()) {
      return fmt::format("It can't be traced, because {}.", obstacle);
    }
    return std::nullopt;
  }

  std::optional<PerplexityTool> perplexity_tool() const override {
    const bool is_single = build().copy.server.is_single;
    const fs::path folder = build().server().parent_path();
    return PerplexityTool{is_single ? "llama perplexity" : "llama-perplexity",
                          is_single || fs::exists((folder / "llama-perplexity").concat(os.program_suffix))
                              ? folder
                              : fs::path(),
                          build().environment_from(given_environment_), build().needed_paths(),
                          launcher_.flags().without_template()};
  }

  bool takes_flag(std::string_view flag, std::string_view value) const override {
    return launcher_.knows(flag, value);
  }

  std::unique_ptr<Session> open(const Launch& launch) const override {
    return std::make_unique<LlamaSession>(launcher_, found_.info, launch);
  }

private:
  const Build& build() const { return launcher_.build(); }

  bool splits_rows() const {
    if (!found_.splits_rows) {
      const auto is_vulkan = [](const Device& device) {
        return backend::of_device(device.name) == backend::vulkan;
      };
      found_.splits_rows = !std::ranges::all_of(found_.info.devices, is_vulkan) && has_row_split(build());
    }
    return *found_.splits_rows;
  }

  Launcher launcher_;
  Environment given_environment_;
  // What the tap could not tell is found out when it is first needed.
  mutable BuildInfo found_;
  mutable std::optional<std::set<MissingKernel>> missing_kernels_;
};

}  // namespace

std::unique_ptr<Engine> make_llama_engine(const Build& build, const EngineOptions& options) {
  return std::make_unique<LlamaEngine>(build, options);
}

}  // namespace gfxcheck::llama
