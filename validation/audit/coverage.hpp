#pragma once

#include "support/system.hpp"
#include "validation/audit/package.hpp"
#include "validation/finding.hpp"

namespace gfxcheck::audit {

struct TargetAnswer {
  GfxTarget target;
  // The least direct code that it relies on. Nothing if some of the engine has no code for it.
  std::optional<CodeMatch> code;
  bool has_rocblas_kernels = true;
};

struct Coverage {
  std::vector<TargetAnswer> targets;
  Findings findings;
  // The oldest ROCm that reads the code that these targets use.
  std::optional<Version> oldest_rocm;
};

// Whether a package has code and BLAS kernels for each GPU. With no GPUs, for each that it has any code for.
Coverage judge_coverage(const Package& package, const std::vector<GfxTarget>& gpus,
                        const Environment& environment);

}  // namespace gfxcheck::audit
