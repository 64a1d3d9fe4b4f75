#pragma once

#include "engine/builtin/gpu/gpu.hpp"

// What can be learnt of a device without a model.
namespace gfxcheck {

// Four words for each thread go in, and as many come out.
std::vector<uint32_t> run_probe(Gpu& gpu, uint32_t probe, std::span<const uint32_t> input);

// The most bytes a second that a kernel reads from a buffer larger than any cache.
double measure_bandwidth(Gpu& gpu);

}  // namespace gfxcheck
