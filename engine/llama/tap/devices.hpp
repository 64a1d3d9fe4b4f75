#pragma once

namespace gfxcheck::tap {

// Sends how many operations of each kind each device was given since the last call.
void send_tally();

}  // namespace gfxcheck::tap
