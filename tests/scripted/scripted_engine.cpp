#include "scripted_engine.hpp"

#include <algorithm>
#include <chrono>
#include <limits>
#include <mutex>
#include <thread>

#include "engine/builtin/cpu/cpu_backend.hpp"
#include "host/runtime.hpp"
#include "script.hpp"
#include "support/sha256.hpp"

namespace gfxcheck::scripted {
namespace {

constexpr Capabilities scripted_capabilities;

// One run of a scenario, as the rules see it.
struct Occasion {
  std::string scenario;
  std::string model;
  std::string device;
};

class Rules {
public:
  Rules(std::vector<Rule> rules, Environment environment)
      : rules_(std::move(rules)), environment_(std::move(environment)) {}

  Rule next_for(const Occasion& occasion) {
    const std::scoped_lock lock(mutex_);
    const int run = ++runs_[occasion.device + "/" + occasion.model + "/" + occasion.scenario];
    const auto found = std::ranges::find_if(rules_, [&](const Rule& rule) {
      const bool is_for_scenario = occasion.scenario == "start"
                                       ? rule.scenario == "start"
                                       : matches_glob(rule.scenario, occasion.scenario);
      return is_for_scenario && matches_glob(rule.model, occasion.model) &&
             matches_glob(rule.device, occasion.device) &&
             (rule.if_file.empty() || fs::exists(rule.if_file)) &&
             !environment_.contains(rule.unless_variable) && (rule.only_run == 0 || rule.only_run == run);
    });
    return found == rules_.end() ? Rule() : *found;
  }

private:
  std::vector<Rule> rules_;
  Environment environment_;
  std::mutex mutex_;
  std::map<std::string, int> runs_;
};

std::optional<Failure> failure_from(const Rule& rule) {
  switch (rule.action) {
    case Action::crash:
      return Failure{Failure::Kind::crashed, "died of SIGSEGV", rule.log};
    case Action::refuse:
      return Failure{Failure::Kind::refused, "reported an error", rule.log};
    case Action::unsupported:
      return Failure{Failure::Kind::unsupported, "can't do this", rule.log};
    case Action::harness:
      return Failure{Failure::Kind::harness, "could not be driven", rule.log};
    case Action::hang:
      // Like a hung host, it never comes back, and the test ends the process.
      std::this_thread::sleep_for(std::chrono::hours(1));
      return Failure{Failure::Kind::timed_out, "hung", rule.log};
    default:
      return std::nullopt;
  }
}

void give_row(Action action, const RowPlace& place, std::span<const float> logits, Capture& capture) {
  std::vector<float> row(logits.begin(), logits.end());
  if (action == Action::nan) {
    row.back() = std::numeric_limits<float>::quiet_NaN();
  } else if (action == Action::garbage) {
    std::ranges::reverse(row);
  }
  if (action != Action::no_rows) {
    capture.row(place, row);
  }
}

void compute(const Graph& graph, const Scenario& scenario, Action action, Capture& capture) {
  CpuBackend backend(graph);
  CpuBackend saved(graph);
  for (size_t index = 0; index < scenario.steps.size(); ++index) {
    const Step& current = scenario.steps[index];
    if (const auto* decode = std::get_if<step::Decode>(&current)) {
      backend.decode(decode->segments, [&](int sequence, int position, std::span<const float> logits) {
        if (!decode->phase.empty()) {
          give_row(action, {index, sequence, position}, logits, capture);
        }
      });
    } else if (const auto* generate = std::get_if<step::Generate>(&current)) {
      for (const Tokens& prompt : generate->prompts) {
        Generation generation{.prompt = prompt};
        generate_greedily(backend, prompt, [&](Token token) {
          generation.tokens.push_back(token);
          return std::ssize(generation.tokens) < generate->count;
        });
        capture.generated(generation);
      }
    } else if (const auto* forget = std::get_if<step::Forget>(&current)) {
      backend.forget(*forget);
    } else if (std::holds_alternative<step::Save>(current)) {
      saved = backend;
    } else if (std::holds_alternative<step::Restore>(current)) {
      backend = saved;
    } else {
      backend = CpuBackend(graph);
    }
  }
}

class ScriptedSession : public Session {
public:
  ScriptedSession(Launch launch, std::shared_ptr<Rules> rules)
      : launch_(std::move(launch)), graph_(build_graph(*launch_.model)), rules_(std::move(rules)) {}

  Outcome run(const Scenario& scenario, Capture& capture) override {
    const std::string& device = launch_.devices.front();
    const Rule rule =
        rules_->next_for({scenario.name, launch_.model->paths().front().filename().string(), device});
    const Scenario as_run = launch_.model->has_recurrent_state() ? with_checkpoints(scenario) : scenario;
    capture.begin(as_run);
    if (std::optional<Failure> failure = failure_from(rule)) {
      return {.failure = std::move(failure)};
    }
    compute(graph_, as_run, rule.action, capture);
    Outcome outcome{.log = rule.log};
    if (!rule.hides_work) {
      const double share = rule.share.value_or(1);
      outcome.work = Work{.shares = {{device, share}}, .proof = Proof::operations};
      if (share < 1) {
        outcome.work->shares[std::string(cpu_device)] = 1 - share;
      }
    }
    return outcome;
  }

private:
  Launch launch_;
  Graph graph_;
  std::shared_ptr<Rules> rules_;
};

class ScriptedEngine : public Engine {
public:
  ScriptedEngine(fs::path file, EngineOptions options)
      : file_(std::move(file)),
        options_(std::move(options)),
        script_(read_script(file_)),
        rules_(std::make_shared<Rules>(script_.rules, options_.environment)) {
    info_.label = "the scripted engine";
    info_.capabilities = scripted_capabilities;
    info_.sha256 = sha256_of_file(file_);
    info_.variables = result_changing_variables(options_.environment);
    info_.failure = failure_from(rules_->next_for({.scenario = "start"}));
    if (!info_.failure) {
      info_.devices = script_.devices;
    }
  }

  const EngineInfo& info() const override { return info_; }

  // Any flag stands for one that keeps a part of the model on the CPU.
  std::variant<Settings, std::string> adapt(const Scenario& scenario, const Gguf& /*model*/) const override {
    Settings settings = scenario.settings;
    if (settings.splits()) {
      return "The scripted engine does not split a model.";
    }
    settings.cpu_may_help = !options_.flags.empty();
    return settings;
  }

  std::unique_ptr<Session> open(const Launch& launch) const override {
    return std::make_unique<ScriptedSession>(launch, rules_);
  }

  std::unique_ptr<Engine> restarted_with(const EngineOptions& options) const override {
    return std::make_unique<ScriptedEngine>(file_, options);
  }

private:
  fs::path file_;
  EngineOptions options_;
  Script script_;
  std::shared_ptr<Rules> rules_;
  EngineInfo info_;
};

class ScriptedAdapter : public Adapter {
public:
  bool is_for(const EngineSource& source) const override { return source.name.ends_with(".script"); }
  Capabilities capabilities() const override { return scripted_capabilities; }
  std::unique_ptr<Engine> make(const EngineSource& source, const EngineOptions& options,
                               const Cache& /*cache*/, const Notes& /*note*/) const override {
    return std::make_unique<ScriptedEngine>(source.name, options);
  }
  std::string digest(const EngineSource& source, const Cache& /*cache*/) const override {
    return sha256_of_file(source.name);
  }
};

}  // namespace

const Adapter& adapter() {
  static const ScriptedAdapter scripted;
  return scripted;
}

}  // namespace gfxcheck::scripted
