#pragma once

#include "engine/llama/launcher.hpp"
#include "engine/server/connection.hpp"

namespace gfxcheck::llama {

// How to start the build's server on a free port of loopback, and how to reach it there.
struct LoopbackServer {
  LoopbackServer(const Launcher& launcher, const Launch& launch);

  // It has loaded its model, and takes requests. This waits for an answer only for a moment.
  bool is_ready() const;

  Command command;
  server::Connection connection;
};

// Of a server that ended before it was ready. Having no port says nothing about the build.
Failure failure_to_start(const child::EngineProcess& process);

// Another program may take a port between our choosing it and the server's binding it.
bool had_no_port(const Failure& failure);

}  // namespace gfxcheck::llama
