// Runs a kernel on the CPU, with a fibre for each thread. A wave runs alone until its next barrier,
// and memory starts as NaN, so a kernel that skips a barrier or reads what nobody wrote goes wrong.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace gfxcheck::executor {

struct Place {
  uint32_t lanes = 0;
  uint32_t thread = 0;
  std::array<uint32_t, 3> group{};
};

// Of the thread that is running.
extern Place place;

void run_grid(const std::array<uint32_t, 3>& grid, uint32_t threads, const std::function<void()>& kernel);

// Every lane of the wave offers a word, and takes that of the lane that it names.
uint32_t exchange(uint32_t word, uint32_t from_lane);
void wait_at_barrier();

// An address is an allocation's number and then a 32-bit offset.
extern std::array<std::span<std::byte>, 1024> allocations;

[[noreturn]] void fault(const char* message);

using Kernel = void (*)(const void* arguments);
// Null if there is none of that name.
Kernel find_kernel(const std::string& name);

}  // namespace gfxcheck::executor
