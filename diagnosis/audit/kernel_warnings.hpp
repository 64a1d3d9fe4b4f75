#pragma once

#include <span>

#include "diagnosis/audit/package.hpp"
#include "report/finding.hpp"

// What kernels' metadata hints at. None of it is a fault, since forks retune kernels on purpose.
namespace gfxcheck::audit {

// An unexpected wave size, and signs of an unoptimised build.
Findings question_kernels(const Package& package);

// Launch bounds that differ between sibling targets, in one package or across them.
Findings compare_launch_bounds(std::span<const Package> packages);

}  // namespace gfxcheck::audit
