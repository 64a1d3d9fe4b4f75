#pragma once

#include "engine/engine.hpp"
#include "support/watched_process.hpp"

namespace gfxcheck::child {

// An engine's program while it runs, and its log.
class EngineProcess {
public:
  EngineProcess(Command command, Timeout timeout);

  WatchedProcess& watched() { return process_; }
  std::string log() const;
  // What became of it, once it no longer answers.
  Failure failure() const;

private:
  TemporaryFolder folder_;
  WatchedProcess process_;
};

// `seconds` is what the user allows for a small model.
Timeout timeout_for(const Launch& launch, const EngineInfo& info, double seconds);

}  // namespace gfxcheck::child
