#pragma once

#include <cstdint>
#include <span>

#include "../../child/protocol.hpp"

namespace gfxcheck::tap {

// Computes one batch, by llama_process where the build has it, else by llama_decode. Returns their status.
int32_t compute_batch(void* context, std::span<const child::BatchToken> entries);

}  // namespace gfxcheck::tap
