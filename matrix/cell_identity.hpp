#pragma once

#include "matrix/cells.hpp"
#include "validation/check_setup.hpp"

namespace gfxcheck {

// Which of an engine's devices a cell is to use: the one that is `gpu` if it can, else another of
// its target. If there is none, it is one that the engine will fail to offer, or that the proof will refuse.
Words devices_for(const Cell& cell, const std::string& gpu, const EngineInfo& engine, const Inventory& host);

// How the GPU, driver and ROCm that really loaded differ from the cell's, as sentences.
// What can't be shown to be right is wrong.
Words disprove_identity(const Cell& cell, CheckSetup& setup);

}  // namespace gfxcheck
