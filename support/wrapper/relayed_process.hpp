#pragma once

#include <map>

#include "support/child_process.hpp"
#include "support/socket.hpp"
#include "support/text.hpp"
#include "support/wrapper/protocol.hpp"

namespace gfxcheck::relay {

// Our side of one run of the relay.
class RelayedProcess final : public Process {
public:
  // `wrapped` starts the relay, and names `socket` to it. This returns once the relay has answered
  // `requests`, and refuses any answer but that it has started.
  RelayedProcess(const Command& wrapped, const fs::path& socket, const std::string& requests,
                 double seconds_to_start);
  ~RelayedProcess() override;

  size_t read_some(std::span<std::byte> buffer, std::chrono::milliseconds wait) override;
  size_t write_some(Bytes bytes, std::chrono::milliseconds wait) override;
  std::optional<Exit> exit() const override;
  // These two ask the relay, and give its answer to the question before.
  Activity activity() const override;
  std::set<fs::path> libraries() const override;

  // The texts of the replies of that kind so far, each once.
  const std::set<std::string>& replies(Reply kind) const { return replies_[kind]; }

private:
  void read_replies(std::chrono::milliseconds wait = {}) const;
  void ask(Request request) const;
  // Refuses once there is no point in waiting for the relay.
  void require_hope(double seconds_left) const;
  void require_started() const;

  fs::path log_;
  std::optional<ChildProcess> wrapper_;
  Socket channel_;
  mutable Socket control_;
  mutable std::string unread_;
  mutable std::map<Reply, std::set<std::string>> replies_;
  mutable Activity activity_;
};

}  // namespace gfxcheck::relay
