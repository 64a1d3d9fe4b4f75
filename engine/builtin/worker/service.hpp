#pragma once

#include "engine/builtin/backend.hpp"
#include "engine/builtin/gpu/gpu.hpp"
#include "support/parent_channel.hpp"

namespace gfxcheck::worker {

void send_text(const ParentChannel& channel, std::string_view lines);

// The worker's side of engine/child/protocol.hpp.
class Service {
public:
  // `gpu` is null for the CPU.
  Service(const ParentChannel& channel, std::string device, Gpu* gpu)
      : channel_(channel), device_(std::move(device)), gpu_(gpu) {}

  void load(const fs::path& model, const Settings& settings, int length);
  [[noreturn]] void serve();

private:
  void decode();
  void probe();
  void reply(int32_t number) const { channel_.write(bytes_of_value(number)); }

  const ParentChannel& channel_;
  std::string device_;
  Gpu* gpu_;
  std::optional<Gguf> model_;
  Graph graph_;
  std::unique_ptr<Backend> backend_;
  std::string greeting_;
  std::vector<float> logits_;
};

}  // namespace gfxcheck::worker
