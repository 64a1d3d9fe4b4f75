#pragma once

#include "causes/fault_pin.hpp"
#include "report/location_record.hpp"
#include "validation/check_setup.hpp"

namespace gfxcheck {

struct Location : LocationRecord {
  Report check;
  // Nothing if no case failed.
  std::optional<CaseResult> failure;
};

struct LocateRequest {
  CheckRequest check;
  // To try the same build on, besides those that are installed.
  std::vector<std::string> other_drivers;
  std::vector<std::string> other_rocms;
  // Leave out the switches, the culprit and the reproduction, which may each compile the shaders again.
  bool brief = false;
};

// Leaves the check's report, the result and the reproduction in `out`.
Location locate(const LocateRequest& request, const fs::path& out, Progress& progress);

}  // namespace gfxcheck
