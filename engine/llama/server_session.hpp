#pragma once

#include "engine/llama/launcher.hpp"

namespace gfxcheck::llama {

// Runs scenarios through the build's own server on loopback, for a build in which the tap can't work.
// `launcher` must outlive the session.
std::unique_ptr<Session> open_server_session(const Launcher& launcher, const Launch& launch, Timeout timeout);

}  // namespace gfxcheck::llama
