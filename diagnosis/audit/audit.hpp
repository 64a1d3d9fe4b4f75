#pragma once

#include "diagnosis/audit/coverage.hpp"
#include "diagnosis/audit/libraries.hpp"
#include "report/audit_result.hpp"

// Tells from a build's files alone, with none of them executed, whether it will run on a GPU.
namespace gfxcheck::audit {

struct Request {
  // These win over the policy's, which win over the machine's.
  std::vector<GfxTarget> targets;
  std::vector<GfxTarget> machine_targets;
  Policy policy;
  LibraryPlaces places;
  // Of a build that is about to run. It can tell the BLAS libraries where their kernels are.
  Environment environment;
};

Audit run_audit(std::vector<Package> packages, const Request& request);

}  // namespace gfxcheck::audit
