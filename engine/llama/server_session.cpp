#include "engine/llama/server_session.hpp"

#include <algorithm>
#include <thread>

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "engine/llama/buffer_sizes.hpp"
#include "engine/llama/loopback_server.hpp"
#include "engine/server/token_requests.hpp"

namespace gfxcheck::llama {
namespace {

// "offloaded N/N layers" prints even with no GPU. A buffer of weights on the device is proof.
std::optional<Work> work_in_log(const std::string& log, const std::vector<std::string>& devices) {
  const std::vector<LoggedBuffer> buffers = buffers_in_log(log);
  std::optional<Work> work;
  for (const LoggedBuffer& buffer : buffers) {
    if (buffer.purpose == "model") {
      work = work.value_or(Work{.device_bytes = bytes_on(devices, buffers)});
      if (buffer.bytes > 0 && std::ranges::count(devices, buffer.device) != 0) {
        work->shares[buffer.device] = 1.0 / static_cast<double>(devices.size());
      }
    }
  }
  if (work && work->shares.empty()) {
    work->shares[std::string(cpu_device)] = 1;
  }
  // The embeddings are looked up on the CPU, which makes one split, and the device's work another.
  static const RE2 splits_line(R"(graph splits = (\d+))");
  int splits = 0;
  if (work && devices.size() == 1 && RE2::PartialMatch(log, splits_line, &splits) && splits > 2) {
    work->cpu_operations = {"some operations"};
  }
  return work;
}

class ServerSession : public Session {
public:
  ServerSession(const Launcher& launcher, Launch launch, Patience patience)
      : launcher_(launcher), launch_(std::move(launch)), patience_(patience) {}

  Outcome run(const Scenario& scenario, Capture& capture) override {
    if (!process_ && !load_failure_) {
      load_failure_ = load();
    }
    if (load_failure_) {
      return {load_failure_};
    }
    process_->watched().note_progress();
    Outcome outcome = server::run_with_tokens(connection_, *launch_.model, scenario, capture);
    std::optional<Failure>& failure = outcome.failure;
    if (!failure) {
      outcome.log = process_->log();
      // The log may lag behind the server's first answer, and lose its start during a long run.
      const std::optional<Work> work = work_in_log(outcome.log, launch_.devices);
      outcome.work = work_ = work ? work : work_;
      return outcome;
    }
    if (failure->kind == Failure::Kind::crashed || failure->kind == Failure::Kind::timed_out) {
      process_->watched().wait();
      failure = process_->failure();
    }
    failure->log = process_->log();
    process_.reset();
    return outcome;
  }

private:
  std::optional<Failure> load() {
    LoopbackServer server(launcher_, launch_);
    Command& command = server.command;
    // Otherwise it would bring back an earlier case's cache in place of computing.
    if (launcher_.knows("--cache-ram")) {
      command.arguments.insert(command.arguments.end(), {"--cache-ram", "0"});
    }
    process_ = std::make_unique<child::EngineProcess>(command, patience_);
    connection_ = server.connection;
    connection_.keep_waiting = [this](double) { return process_->watched().alive(); };
    connection_.on_answer = [this] { process_->watched().note_progress(); };
    while (connection_.get("/props").is_null()) {
      if (!process_->watched().alive()) {
        return failure_to_start(*process_);
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    work_ = work_in_log(process_->log(), launch_.devices);
    return std::nullopt;
  }

  const Launcher& launcher_;
  Launch launch_;
  Patience patience_;
  std::unique_ptr<child::EngineProcess> process_;
  server::Connection connection_;
  std::optional<Failure> load_failure_;
  std::optional<Work> work_;
};

}  // namespace

std::unique_ptr<Session> open_server_session(const Launcher& launcher, const Launch& launch,
                                             Patience patience) {
  return std::make_unique<ServerSession>(launcher, launch, patience);
}

}  // namespace gfxcheck::llama
