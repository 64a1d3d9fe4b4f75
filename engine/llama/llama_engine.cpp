#include "engine/llama/llama_engine.hpp"

#include "engine/llama/loopback_server.hpp"
#include "engine/llama/server_session.hpp"
#include "engine/llama/survey.hpp"
#include "engine/llama/tap_session.hpp"

namespace gfxcheck::llama {
namespace {

// Runs through the tap until the build shows that it can't be tapped, and from then on through the server.
class LlamaSession : public Session {
public:
  LlamaSession(const Launcher& launcher, const Survey& survey, Launch launch)
      : launcher_(launcher), survey_(survey), launch_(std::move(launch)) {}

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
    const Patience patience = child::patience_for(launch_, survey_, launcher_.patience().idle_seconds);
    uses_tap_ = can_tap();
    session_ = uses_tap_ ? open_tap_session(launcher_, survey_, launch_, patience)
                         : open_server_session(launcher_, launch_, patience);
  }

  const Launcher& launcher_;
  const Survey& survey_;
  Launch launch_;
  std::unique_ptr<Session> session_;
  bool uses_tap_ = false;
  int ports_lost_ = 0;
};

class LlamaEngine : public Engine {
public:
  LlamaEngine(const Build& build, const EngineOptions& options)
      : launcher_(build, options.environment, UserFlags(options.flags), options.patience_seconds) {
    if (build.server().extension() != os.program_suffix) {
      throw bad_input("{} can't run on {}. Check it on its own system, or audit it here.",
                      build.server().string(), os.name);
    }
    launcher_.learn_about_build();
    found_ = survey_build(launcher_);
    constexpr const char* visible = "GGML_VK_VISIBLE_DEVICES";
    // llama.cpp hides a software device unless it is named.
    if (options.allow_software && !found_.survey.failure && found_.survey.devices.empty() &&
        !options.environment.contains(visible)) {
      Launcher with_software = launcher_;
      with_software.set_variable(visible, "0");
      if (BuildSurvey found = survey_build(with_software); !found.survey.devices.empty()) {
        launcher_ = with_software;
        found_ = std::move(found);
      }
    }
  }

  const Survey& survey() const override { return found_.survey; }

  std::vector<std::string> blind_spots() const override {
    std::vector<std::string> sentences = found_.survey.blind_spots;
    if (const std::string& obstacle = *launcher_.build().tap_obstacle; !obstacle.empty()) {
      sentences.push_back(
          fmt::format("It was checked through its own server, because {}. The server gives one row of logits "
                      "for each batch, and locate can't name an operation.",
                      obstacle));
      sentences.emplace_back(
          "Its log shows that the weights were on the device, but not that every operation ran there.");
    }
    return sentences;
  }

  std::variant<Settings, std::string> adapt(const Scenario& scenario) const override {
    const Placement placement = scenario.settings.placement;
    // Where no back end splits by rows, older builds split by layers and say nothing.
    if ((placement == Placement::row_split && found_.splits_rows == false) ||
        (placement == Placement::tensor_split && !launcher_.knows("--split-mode", "tensor"))) {
      return fmt::format("This build has no --split-mode {} for its devices.", split_mode_of(placement));
    }
    if (const auto settings = launcher_.flags().applied_to(scenario.settings)) {
      return *settings;
    }
    return "The engine flags that you gave rule out this scenario's settings.";
  }

  bool takes_flag(std::string_view flag, std::string_view value) const override {
    return launcher_.knows(flag, value);
  }

  std::unique_ptr<Session> open(const Launch& launch) const override {
    return std::make_unique<LlamaSession>(launcher_, found_.survey, launch);
  }

private:
  Launcher launcher_;
  BuildSurvey found_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const Build& build, const EngineOptions& options) {
  return std::make_unique<LlamaEngine>(build, options);
}

std::unique_ptr<Engine> make_cpu_engine(const Build& build, const EngineOptions& options) {
  return make_engine(build, {.environment = without_gpus(options.environment),
                             .patience_seconds = options.patience_seconds});
}

}  // namespace gfxcheck::llama
