#include "engine/llama/server_session.hpp"

#include <algorithm>
#include <thread>

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "engine/llama/buffer_sizes.hpp"
#include "engine/llama/loopback_server.hpp"
#include "engine/server/token_requests.hpp"
#include "support/wrapper/wrapper.hpp"

namespace gfxcheck::llama {
namespace {

// How much of the layers' weights must be in buffers of this size. The log does not say which weights a
// buffer holds, so the output's weights are taken to be among them.
double share_of_layers(double buffer_bytes, size_t buffers, const Gguf& model) {
  double layer_bytes = 0;
  double other_bytes = 0;
  for (const auto& [name, tensor] : model.tensors()) {
    const auto bytes = static_cast<double>(tensor.data.size());
    if (name.starts_with("blk.")) {
      layer_bytes += bytes;
    } else if (name != "token_embd.weight" || model.find_tensor("output.weight") == nullptr) {
      other_bytes += bytes;
    }
  }
  // The log rounds each size to a hundredth of a MiB.
  const double rounding = static_cast<double>(buffers) * 0.01 * 0x1p20;
  const double layers_on_device = buffer_bytes - other_bytes;
  if (layers_on_device <= rounding) {
    return 0;
  }
  return layers_on_device + rounding >= layer_bytes ? 1 : layers_on_device / layer_bytes;
}

// "offloaded N/N layers" prints even with no GPU. A buffer of weights on the device is proof.
std::optional<Work> work_in_log(const std::string& log, const Launch& launch) {
  const std::vector<std::string>& devices = launch.devices;
  std::vector<LoggedBuffer> buffers = buffers_in_log(log);
  Work work{.device_bytes = bytes_on(devices, buffers), .proof = Proof::log};
  std::erase_if(buffers, [](const LoggedBuffer& buffer) { return buffer.purpose != "model"; });
  if (buffers.empty()) {
    return std::nullopt;
  }
  std::erase_if(buffers, [&](const LoggedBuffer& buffer) {
    return buffer.bytes == 0 || buffer.device == cpu_device ||
           std::ranges::count(devices, buffer.device) == 0;
  });
  const auto bytes = static_cast<double>(bytes_on(devices, buffers).value_or(0));
  const double share = share_of_layers(bytes, buffers.size(), *launch.model);
  for (const LoggedBuffer& buffer : buffers) {
    work.shares[buffer.device] += share * buffer.bytes / bytes;
  }
  if (share < 1) {
    work.shares[std::string(cpu_device)] = 1 - share;
  }
  // The embeddings are looked up on the CPU, which makes one split, and the device's work another.
  static const RE2 splits_line(R"(graph splits = (\d+))");
  int splits = 0;
  if (devices.size() == 1 && RE2::PartialMatch(log, splits_line, &splits) && splits > 2) {
    work.cpu_operations = {"some operations"};
  }
  return work;
}

class ServerSession : public Session {
public:
  ServerSession(const Launcher& launcher, Launch launch, Timeout timeout)
      : launcher_(launcher), launch_(std::move(launch)), timeout_(timeout) {}

  Outcome run(const Scenario& scenario, Capture& capture) override {
    if (launch_.model->projector() != nullptr) {
      return {Failure{Failure::Kind::unsupported, "can't be shown a picture without the tap"}};
    }
    if (scenario.has<step::Save>() && !saved_states_) {
      process_.reset();
      saved_states_.emplace(scratch_folder_for(launcher_.wrapper()));
    }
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
      const std::optional<Work> work = work_in_log(outcome.log, launch_);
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
    if (launcher_.wrapper() != nullptr && !launcher_.wrapper()->shares_network()) {
      return Failure{
          Failure::Kind::harness,
          "must be checked through its server, but the wrapper gives it a network of its own. Share "
          "this machine's, as --network=host does"};
    }
    LoopbackServer server(launcher_, launch_);
    Command& command = server.command;
    // Otherwise it would bring back an earlier case's cache in place of computing.
    if (launcher_.knows("--cache-ram")) {
      command.arguments.insert(command.arguments.end(), {"--cache-ram", "0"});
    }
    if (saved_states_) {
      command.arguments.insert(command.arguments.end(), {"--slot-save-path", saved_states_->path().string()});
    }
    process_ = std::make_unique<child::EngineProcess>(command, timeout_);
    connection_ = server.connection;
    connection_.keep_waiting = [this](double) { return process_->watched().alive(); };
    connection_.on_answer = [this] { process_->watched().note_progress(); };
    while (connection_.get("/props").is_null()) {
      if (!process_->watched().alive()) {
        return failure_to_start(*process_);
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    work_ = work_in_log(process_->log(), launch_);
    return std::nullopt;
  }

  const Launcher& launcher_;
  Launch launch_;
  Timeout timeout_;
  std::optional<TemporaryFolder> saved_states_;
  std::unique_ptr<child::EngineProcess> process_;
  server::Connection connection_;
  std::optional<Failure> load_failure_;
  std::optional<Work> work_;
};

}  // namespace

std::unique_ptr<Session> open_server_session(const Launcher& launcher, const Launch& launch,
                                             Timeout timeout) {
  return std::make_unique<ServerSession>(launcher, launch, timeout);
}

}  // namespace gfxcheck::llama
