#pragma once

#include <map>

#include "support/bytes.hpp"

namespace gfxcheck {

// Each reads the bytes as deeply as the program would. It returns, or throws a bad-input Error.
const std::map<std::string, void (*)(Bytes)>& fuzzed_readers();

}  // namespace gfxcheck
