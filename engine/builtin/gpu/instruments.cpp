#include "engine/builtin/gpu/instruments.hpp"

#include <algorithm>

#include "support/stopwatch.hpp"

namespace gfxcheck {

using namespace kernels;

std::vector<uint32_t> run_probe(Gpu& gpu, uint32_t probe, std::span<const uint32_t> input) {
  // So that a kernel that never ran leaves no right answers behind.
  std::vector<uint32_t> output(input.size(), 0xdeadbeef);
  const ProbeArguments arguments{gpu.allocate(input.size_bytes()), gpu.allocate(input.size_bytes())};
  gpu.upload(arguments.source, std::as_bytes(input));
  gpu.upload(arguments.destination, std::as_bytes(std::span(output)));
  gpu.launch({KernelName::probe, probe}, {static_cast<uint32_t>(input.size() / 4 / threads)},
             bytes_of_value(arguments));
  gpu.download(arguments.destination, std::as_writable_bytes(std::span(output)));
  gpu.release(arguments.source);
  gpu.release(arguments.destination);
  return output;
}

double measure_bandwidth(Gpu& gpu) {
  constexpr size_t size = size_t{512} << 20U;
  constexpr uint32_t workgroups = size / (size_t{16} * stream_loads_per_thread * threads);
  constexpr size_t result_size = sizeof(uint32_t) * workgroups * threads;
  const ProbeArguments arguments{gpu.allocate(size), gpu.allocate(result_size)};
  // Memory that was never written may not be there, and zeros may be compressed.
  std::vector<uint32_t> filling(size_t{1} << 21U);
  std::ranges::generate(filling, [word = 1U]() mutable { return word *= 0x9e3779b1U; });
  const Bytes piece = std::as_bytes(std::span(filling));
  for (size_t offset = 0; offset < size; offset += piece.size()) {
    gpu.upload(arguments.source + offset, piece);
  }
  double best = 0;
  // The passes double until they are long enough to hide the cost of starting.
  for (int passes = 1, long_ones = 0; long_ones < 3;) {
    gpu.finish();
    const Stopwatch stopwatch;
    for (int pass = 0; pass < passes; ++pass) {
      gpu.launch({KernelName::stream}, {workgroups}, bytes_of_value(arguments));
      gpu.barrier();
    }
    gpu.finish();
    const double seconds = stopwatch.seconds();
    best = std::max(best, static_cast<double>(size + result_size) * passes / seconds);
    if (seconds < 0.02) {
      passes *= 2;
    } else {
      ++long_ones;
    }
  }
  gpu.release(arguments.source);
  gpu.release(arguments.destination);
  return best;
}

}  // namespace gfxcheck
