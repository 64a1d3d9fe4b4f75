#pragma once

#include "validation/audit/coverage.hpp"
#include "validation/audit/libraries.hpp"
#include "validation/json_output.hpp"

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

// What a package leaves to an installed ROCm.
struct RocmNeed {
  std::vector<std::string> libraries;
  std::optional<int> major;
  std::optional<Version> oldest;

  // Such as "6.x, from 6.2 on".
  std::string version_text() const;
};

struct PackageAudit {
  std::string name;
  std::vector<GfxTarget> holds;
  std::vector<TargetAnswer> targets;
  RocmNeed needs_rocm;
  Findings findings;
  // False if it has no HIP code to judge.
  bool judged = true;

  bool runs_on(const TargetAnswer& answer) const;
};

struct Audit {
  std::vector<PackageAudit> packages;
  // About all of them together.
  Findings findings;

  Verdict verdict() const;
  Findings all_findings() const;
};

Audit run_audit(std::vector<Package> packages, const Request& request);

Json audit_json(const Audit& audit);

}  // namespace gfxcheck::audit
