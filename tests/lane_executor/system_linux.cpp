#include <boost/context/fiber.hpp>
#include <dlfcn.h>

#include "system.hpp"

// The linker's bounds of the section that SHARED names.
extern "C" std::byte shared_start[] asm("__start_shared_memory");
extern "C" std::byte shared_end[] asm("__stop_shared_memory");

namespace gfxcheck::executor {
namespace {

using boost::context::fiber;

fiber scheduler;

}  // namespace

struct Fibre::State {
  fiber suspended;
};

Fibre::Fibre(size_t stack_bytes, void (*body)())
    : state_(new State{
          fiber(std::allocator_arg, boost::context::fixedsize_stack(stack_bytes), [body](fiber&& caller) {
            scheduler = std::move(caller);
            body();
            return fiber();
          })}) {}

Fibre::~Fibre() = default;

void Fibre::resume() {
  state_->suspended = std::move(state_->suspended).resume();
}

void Fibre::pause() {
  scheduler = std::move(scheduler).resume();
}

std::span<std::byte> shared_memory() {
  return {+shared_start, +shared_end};
}

const char* real_runtime_text(const char* function, int status) {
  return reinterpret_cast<const char* (*)(int)>(dlsym(dlopen("libamdhip64.so.5", RTLD_NOW), function))(
      status);
}

}  // namespace gfxcheck::executor
