#pragma once

#include "engine/llama/launcher.hpp"
#include "engine/llama/tap/protocol.hpp"

namespace gfxcheck::llama {

// Our end of the conversation with the tap inside a llama-server. See tap/protocol.hpp.
// A call gives nothing, or false, if the process ended or hung.
class TapConnection {
public:
  using Line = std::vector<std::string>;

  TapConnection(Command command, Patience patience);

  ServerProcess& process() { return process_; }

  std::optional<std::vector<Line>> read_lines();
  std::optional<int32_t> decode(std::span<const tap::Entry> entries);
  bool read_row(std::span<float> logits);
  std::optional<int32_t> remove(const step::Forget& range);
  std::optional<int32_t> clear();
  std::optional<std::vector<Line>> tally();

private:
  bool send(tap::Request request, std::initializer_list<int32_t> numbers, Bytes rest = {});
  std::optional<int32_t> read_number();

  ServerProcess process_;
};

}  // namespace gfxcheck::llama
