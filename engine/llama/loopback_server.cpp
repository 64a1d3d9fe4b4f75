#include "engine/llama/loopback_server.hpp"

#include <random>

#include <nlohmann/json.hpp>

#include "support/text.hpp"

namespace gfxcheck::llama {

LoopbackServer::LoopbackServer(const Launcher& launcher, const Launch& launch) {
  const int port = free_loopback_port();
  // The key keeps this machine's other users out, and tells our server from another on that port.
  std::random_device entropy;
  const std::string key = fmt::format("{:x}{:x}{:x}", entropy(), entropy(), entropy());
  command = launcher.command(launch, port);
  command.environment["LLAMA_API_KEY"] = key;
  connection = {.base_url = fmt::format("http://127.0.0.1:{}", port), .api_key = key, .is_ours = true};
}

bool LoopbackServer::is_ready() const {
  server::Connection brief = connection;
  brief.keep_waiting = [](double seconds) { return seconds < 1; };
  return !brief.get("/props").is_null();
}

Failure failure_to_start(const child::EngineProcess& process) {
  Failure failure = process.failure();
  if (had_no_port(failure)) {
    failure.kind = Failure::Kind::harness;
    failure.detail = "could not listen on 127.0.0.1. Bring the loopback interface up, or run again";
  }
  return failure;
}

bool had_no_port(const Failure& failure) {
  return contains(failure.log, "couldn't bind HTTP server socket");
}

}  // namespace gfxcheck::llama
