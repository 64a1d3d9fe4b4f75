#include <windows.h>

#include "system.hpp"

// The linker sorts these by name, so they lie around the section that SHARED names.
[[gnu::section(".data$shared_a")]] std::byte shared_start;
[[gnu::section(".data$shared_z")]] std::byte shared_end;

namespace gfxcheck::executor {
namespace {

void* scheduler() {
  static void* const own = ConvertThreadToFiber(nullptr);
  return own;
}

}  // namespace

struct Fibre::State {
  void* handle;
};

Fibre::Fibre(size_t stack_bytes, void (*body)())
    : state_(new State{CreateFiberEx(
          stack_bytes, stack_bytes, 0, [](void* run) { reinterpret_cast<void (*)()>(run)(); },
          reinterpret_cast<void*>(body))}) {
  scheduler();
}

Fibre::~Fibre() {
  DeleteFiber(state_->handle);
}

void Fibre::resume() {
  SwitchToFiber(state_->handle);
}

void Fibre::pause() {
  SwitchToFiber(scheduler());
}

std::span<std::byte> shared_memory() {
  return {&shared_start, &shared_end};
}

const char* real_runtime_text(const char* /*function*/, int /*status*/) {
  return "there is no real HIP runtime for Windows to ask";
}

}  // namespace gfxcheck::executor
