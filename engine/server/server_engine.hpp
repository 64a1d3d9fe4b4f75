#pragma once

#include "engine/adapter.hpp"

namespace gfxcheck::server {

// For a running server that we did not start. It refuses one that can't be reached or doesn't hold the model.
const Adapter& adapter();

}  // namespace gfxcheck::server
