#include "engine/llama/static_session.hpp"

#include <algorithm>
#include <random>
#include <thread>

#include <nlohmann/json.hpp>

#include "engine/llama/buffer_sizes.hpp"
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
  return work;
}

class StaticSession : public Session {
public:
  StaticSession(const Launcher& launcher, Launch launch, Patience patience)
      : launcher_(launcher), launch_(std::move(launch)), patience_(patience) {}

  Outcome run(const Scenario& scenario, Capture& capture) override {
    if (!process_ && !load_failure_) {
      load_failure_ = load();
    }
    if (load_failure_) {
      return {load_failure_};
    }
    process_->watched().note_progress();
    std::optional<Failure> failure = server::run_with_tokens(connection_, *launch_.model, scenario, capture);
    if (!failure) {
      return {std::nullopt, work_, process_->log()};
    }
    if (failure->kind == Failure::Kind::crashed || failure->kind == Failure::Kind::timed_out) {
      process_->watched().wait();
      failure = process_->failure();
    }
    failure->log = process_->log();
    process_.reset();
    return {failure};
  }

private:
  std::optional<Failure> load() {
    const int port = free_loopback_port();
    // The key keeps this machine's other users out.
    std::random_device entropy;
    const std::string key = fmt::format("{:x}{:x}{:x}", entropy(), entropy(), entropy());
    Command command = launcher_.command(launch_, port);
    command.environment["LLAMA_API_KEY"] = key;
    process_ = std::make_unique<child::EngineProcess>(command, patience_);
    connection_ = {.base_url = fmt::format("http://127.0.0.1:{}", port),
                   .api_key = key,
                   .keep_waiting = [this](double) { return process_->watched().alive(); },
                   .on_answer = [this] { process_->watched().note_progress(); }};
    while (connection_.get("/props").is_null()) {
      if (!process_->watched().alive()) {
        return process_->failure();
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

std::unique_ptr<Session> open_static_session(const Launcher& launcher, const Launch& launch,
                                             Patience patience) {
  return std::make_unique<StaticSession>(launcher, launch, patience);
}

}  // namespace gfxcheck::llama
