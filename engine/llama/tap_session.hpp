#pragma once

#include "engine/llama/launcher.hpp"

namespace gfxcheck::llama {

// Runs scenarios through the tap. If the build does not let it, the session sets the build's tap_obstacle,
// and its outcome means nothing. `launcher` and `survey` must outlive the session.
std::unique_ptr<Session> open_tap_session(const Launcher& launcher, const EngineInfo& info,
                                          const Launch& launch, Timeout timeout);

}  // namespace gfxcheck::llama
