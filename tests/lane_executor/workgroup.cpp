#include "workgroup.hpp"

#include <algorithm>
#include <cstdio>
#include <vector>

#include "system.hpp"

namespace gfxcheck::executor {

Place place;
std::array<std::span<std::byte>, 1024> allocations;

void fault(const char* message) {
  std::fprintf(stderr, "Memory access fault by GPU, or worse: %s\n", message);
  std::abort();
}

namespace {

enum class Stop { exchange, barrier, end };

struct Thread {
  std::unique_ptr<Fibre> fibre;
  Stop stop = Stop::end;
  uint32_t word = 0;
  uint32_t from_lane = 0;
  uint32_t taken = 0;
};

std::vector<Thread> pool;
const std::function<void()>* running = nullptr;

void stop_at(Stop stop) {
  pool[place.thread].stop = stop;
  Fibre::pause();
}

// To its next barrier, or its end.
Stop run_wave(uint32_t first) {
  const std::span<Thread> wave = std::span(pool).subspan(first, place.lanes);
  while (true) {
    for (place.thread = first; place.thread < first + place.lanes; ++place.thread) {
      Thread& thread = pool[place.thread];
      thread.fibre->resume();
      if (thread.stop != wave.front().stop) {
        fault("the lanes of a wave went different ways");
      }
    }
    if (wave.front().stop != Stop::exchange) {
      return wave.front().stop;
    }
    for (Thread& thread : wave) {
      thread.taken = wave[thread.from_lane % place.lanes].word;
    }
  }
}

void run_workgroup() {
  std::ranges::fill(shared_memory(), std::byte{0xff});
  for (Stop stop = Stop::barrier; stop == Stop::barrier;) {
    stop = run_wave(0);
    for (uint32_t first = place.lanes; first < pool.size(); first += place.lanes) {
      if (run_wave(first) != stop) {
        fault("a wave missed a barrier");
      }
    }
  }
}

}  // namespace

void run_grid(const std::array<uint32_t, 3>& grid, uint32_t threads, const std::function<void()>& kernel) {
  while (pool.size() < threads) {
    // Equal sizes would put the tops of all the stacks in the same few lines of the processor's cache.
    const size_t stack = 65536 + pool.size() * 576;
    pool.push_back({std::make_unique<Fibre>(stack, [] {
      while (true) {
        (*running)();
        stop_at(Stop::end);
      }
    })});
  }
  running = &kernel;
  // Backwards, since nothing promises an order.
  for (uint32_t index = grid[0] * grid[1] * grid[2]; index-- > 0;) {
    place.group = {index % grid[0], index / grid[0] % grid[1], index / grid[0] / grid[1]};
    run_workgroup();
  }
}

uint32_t exchange(uint32_t word, uint32_t from_lane) {
  Thread& thread = pool[place.thread];
  thread.word = word;
  thread.from_lane = from_lane;
  stop_at(Stop::exchange);
  return thread.taken;
}

void wait_at_barrier() {
  stop_at(Stop::barrier);
}

}  // namespace gfxcheck::executor
