#pragma once

#include <string>

#include "spirv_module.hpp"

namespace gfxcheck::faults {

// Miscompiles a shader, and returns how many instructions that changed. `fault` is one of:
//
//   unpack16                 unpacking a 16-bit value gives its low byte twice
//   flip-loads BITS          integers from a buffer arrive with those bits flipped
//   cap-loads MOST           signed 32-bit integers from a buffer, such as positions, stop there
//   cap-parameter N MOST     so does push constant N
//   scale-stores FACTOR FROM EVERY
//                            from index FROM on, one result in EVERY (a power of 2) is scaled
//   swap RIGHT WRONG         one operation stands in for another, such as "swap sin cos"
int miscompile(SpirvModule& module, const std::string& fault);

}  // namespace gfxcheck::faults
