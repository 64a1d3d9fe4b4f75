#include "support/interrupt.hpp"

#include <atomic>
#include <csignal>

#include "support/error.hpp"

namespace gfxcheck {
namespace {

std::atomic<bool> signalled{false};

extern "C" void note_signal(int /*signal*/) {
  signalled = true;
}

}  // namespace

void catch_interrupts() {
  std::signal(SIGINT, note_signal);
  std::signal(SIGTERM, note_signal);
}

bool interrupted() {
  return signalled;
}

void throw_if_interrupted() {
  if (interrupted()) {
    throw Error(Error::Kind::interrupted, "interrupted");
  }
}

}  // namespace gfxcheck
