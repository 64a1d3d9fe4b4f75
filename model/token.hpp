#pragma once

#include <cstdint>
#include <vector>

namespace gfxcheck {

using Token = int32_t;
using Tokens = std::vector<Token>;

}  // namespace gfxcheck
