#pragma once

#include "engine/adapter.hpp"

namespace gfxcheck::scripted {

// An engine for testing logic. It starts no process. It computes with the CPU reference, and then goes wrong
// as its script says.
const Adapter& adapter();

}  // namespace gfxcheck::scripted
