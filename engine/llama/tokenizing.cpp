#include "engine/llama/tokenizing.hpp"

#include <thread>

#include "engine/llama/loopback_server.hpp"
#include "engine/server/prompt_requests.hpp"
#include "model/chat_forms.hpp"
#include "support/wrapper/wrapper.hpp"

namespace gfxcheck::llama {

std::optional<PromptTokens> tokenize_on_cpu(const Launcher& launcher, const Gguf& model,
                                            const Prompt& prompt) {
  if (launcher.wrapper() != nullptr && !launcher.wrapper()->shares_network()) {
    return std::nullopt;
  }
  const Launch launch{&model, {std::string(cpu_device)}};
  LoopbackServer server(launcher, launch);
  Command& command = server.command;
  command.environment = without_gpus(command.environment);
  // These come after the user's flags, whose context may be large.
  command.arguments.insert(command.arguments.end(), {"--no-warmup", "--ctx-size", "1024", "--parallel", "1"});
  if (launcher.knows("--no-repack")) {
    command.arguments.emplace_back("--no-repack");
  }
  child::EngineProcess process(command, child::timeout_for(launch, {}, launcher.timeout().idle_seconds));
  while (!server.is_ready()) {
    if (!process.watched().alive()) {
      return std::nullopt;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  server.connection.keep_waiting = [&](double) { return process.watched().alive(); };
  return server::tokenize(server.connection, prompt,
                          has_chat_template(model.metadata()) || launcher.flags().name_template());
}

}  // namespace gfxcheck::llama
