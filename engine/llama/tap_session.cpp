#include "engine/llama/tap_session.hpp"

#include <algorithm>

#include "engine/child/child_session.hpp"
#include "engine/llama/buffer_sizes.hpp"
#include "engine/llama/loopback_server.hpp"
#include "engine/llama/tap_command.hpp"
#include "support/text.hpp"

namespace gfxcheck::llama {
namespace {

class TapSession : public child::ChildSession {
public:
  TapSession(const Launcher& launcher, const EngineInfo& info, Launch launch, Timeout timeout)
      : ChildSession(info, std::move(launch)), launcher_(launcher), timeout_(timeout) {}

  Outcome run(const Scenario& scenario, Capture& capture) override {
    const Scenario as_run = launch().model->has_recurrent_state() ? with_checkpoints(scenario) : scenario;
    Outcome outcome = ChildSession::run(outputs_capped_ ? with_last_rows_only(as_run) : as_run, capture);
    if (outcome.failure && !outputs_capped_ && contains(outcome.failure->log, "n_outputs_max) failed")) {
      outputs_capped_ = true;
      return run(scenario, capture);
    }
    outcome.last_rows_only = outputs_capped_;
    if (outcome.work) {
      outcome.work->device_bytes = bytes_on(launch().devices, buffers_in_log(outcome.log));
    } else if (!outcome.failure) {
      give_up_tap("the build did not show gfxcheck's library which device did the work");
    }
    return outcome;
  }

private:
  std::unique_ptr<child::Connection> start() override {
    Command command = server_.emplace(launcher_, launch()).command;
    // Newer servers cap the outputs of a batch unless they pool. It leaves the logits as they are.
    command.arguments.insert(command.arguments.end(), {"--pooling", "mean"});
    const Disturbance& disturbance = launch().disturbance;
    if (disturbance.overturned_lead > 0) {
      command.environment[child::lead_variable] = fmt::format("{}", disturbance.overturned_lead);
    }
    if (disturbance.half_sums) {
      command.environment[child::half_sums_variable] = "1";
    }
    if (launch().model->projector() != nullptr) {
      command.environment[child::projector_variable] = "1";
      command.environment["LLAMA_MEDIA_MARKER"] = child::picture_marker;
    }
    return std::make_unique<child::Connection>(with_tap(command, launcher_.build()), timeout_);
  }

  // A tapped server never gets past its warm-up. One that is ready has warmed up in a way that we don't know.
  Result await_greeting(child::EngineProcess& process) override {
    constexpr double seconds_between_questions = 0.1;
    for (Stopwatch since_question; !process.watched().has_written() && process.watched().alive();) {
      if (since_question.seconds() > seconds_between_questions) {
        if (server_->is_ready()) {
          return launch().model->projector() != nullptr
                     ? stop(Failure::Kind::unsupported,
                            "started without handing its projector to gfxcheck's library")
                     : give_up_tap("the server started without handing its model to gfxcheck's library");
        }
        since_question.restart();
      }
    }
    return std::nullopt;
  }

  Failure give_up_tap(const std::string& obstacle) const {
    launcher_.build().tap_obstacle->set(obstacle);
    return {Failure::Kind::harness, obstacle};
  }

  Failure silence(child::EngineProcess& process, bool greeted) override {
    Failure failure = greeted ? process.failure() : failure_to_start(process);
    const std::optional<Exit> exit = process.watched().exit();
    const bool served = contains(failure.log, "model loaded") || contains(failure.log, "gfxcheck tap:");
    if (!greeted && (exit ? exit->kind == Exit::Kind::status && (exit->succeeded() || served) : served)) {
      failure.kind = Failure::Kind::harness;
      failure.detail = fmt::format("never handed its model to the tap, and {}. Try --env GFXCHECK_NO_TAP=1",
                                   failure.detail);
    }
    return failure;
  }

  Result fits(const Scenario& scenario) override {
    const Settings& wanted = launch().settings;
    const int sequences = limit("llama_n_seq_max");
    // Some builds turn one sequence into four that share a cache.
    const bool shared = wanted.unified_cache || limit("llama_n_ctx_seq") == limit("llama_n_ctx");
    const int context = limit("llama_n_ctx") / std::max(1, shared ? wanted.sequences : sequences);
    // A build lowers the micro-batch to the size of the context.
    const bool micro_batch_holds = limit("llama_n_ubatch") == std::min(wanted.micro_batch, limit("batch"));
    if (sequences >= wanted.sequences && context >= scenario.length() && micro_batch_holds) {
      return std::nullopt;
    }
    return stop(launcher_.flags().set_limits() ? Failure::Kind::unsupported : Failure::Kind::harness,
                fmt::format("has {} sequences of {} tokens in micro-batches of {}, not {} of {} in "
                            "micro-batches of {}. Leave out any flag that sets these",
                            sequences, context, limit("llama_n_ubatch"), wanted.sequences, scenario.length(),
                            wanted.micro_batch));
  }

  const Launcher& launcher_;
  Timeout timeout_;
  std::optional<LoopbackServer> server_;
  bool outputs_capped_ = false;
};

}  // namespace

std::unique_ptr<Session> open_tap_session(const Launcher& launcher, const EngineInfo& info,
                                          const Launch& launch, Timeout timeout) {
  return std::make_unique<TapSession>(launcher, info, launch, timeout);
}

}  // namespace gfxcheck::llama
