#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "engine/builtin/kernels/list.hpp"

namespace gfxcheck {

namespace kernels {
using uint = unsigned int;
using Address = unsigned long long;
#include "engine/builtin/kernels/arguments.hpp"
}  // namespace kernels

using kernels::Address;

#define GFXCHECK_ENUMERATOR(file, name, Arguments, VARIANTS) name,
enum class KernelName { GFXCHECK_KERNELS(GFXCHECK_ENUMERATOR) };
#undef GFXCHECK_ENUMERATOR

struct Kernel {
  KernelName name;
  uint32_t variant = 0;

  auto operator<=>(const Kernel&) const = default;
};

std::string_view name_of(KernelName name);
std::span<const Kernel> all_kernels();

}  // namespace gfxcheck
