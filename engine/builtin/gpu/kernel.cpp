#include "engine/builtin/gpu/kernel.hpp"

#include <array>

namespace gfxcheck {

std::string_view name_of(KernelName name) {
#define GFXCHECK_NAME(file, name, Arguments, VARIANTS) #name,
  static constexpr std::array names{GFXCHECK_KERNELS(GFXCHECK_NAME)};
  return names.at(static_cast<size_t>(name));
}

std::span<const Kernel> all_kernels() {
#define GFXCHECK_VARIANT(name, Arguments, variant) Kernel{KernelName::name, variant},
#define GFXCHECK_VARIANTS(file, name, Arguments, VARIANTS) VARIANTS(GFXCHECK_VARIANT, name, Arguments)
  static constexpr std::array all{GFXCHECK_KERNELS(GFXCHECK_VARIANTS)};
  return all;
}

}  // namespace gfxcheck
