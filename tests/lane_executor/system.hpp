#pragma once

#include <cstddef>
#include <memory>
#include <span>

// What the CPU lanes need of the operating system.
namespace gfxcheck::executor {

// A function with a stack of its own. It must never return.
class Fibre {
public:
  Fibre(size_t stack_bytes, void (*body)());
  ~Fibre();
  Fibre(const Fibre&) = delete;
  Fibre& operator=(const Fibre&) = delete;

  // Runs it until it pauses.
  void resume();
  static void pause();

private:
  struct State;
  std::unique_ptr<State> state_;
};

// The variables that SHARED marks.
std::span<std::byte> shared_memory();

// What a real HIP runtime's function of that name says of a status.
const char* real_runtime_text(const char* function, int status);

}  // namespace gfxcheck::executor
