#include "support/wrapper/wrapper.hpp"

namespace gfxcheck {

std::shared_ptr<const Wrapper> open_wrapper(const Wrapper::Options& /*options*/) {
  require_linux("A wrapper", "Leave it out, or run gfxcheck in WSL.");
  return nullptr;
}

}  // namespace gfxcheck
