#pragma once

#include "support/json_input.hpp"

namespace gfxcheck {

// One line with sorted keys, so that equal documents give equal texts. A shared report's id is the digest of
// this text, and collectors have stored those ids, so its spelling of numbers and escapes must never change.
std::string canonical_json(const ParsedJson& document);

}  // namespace gfxcheck
