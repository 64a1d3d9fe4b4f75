#pragma once

#include "causes/locate/location.hpp"

namespace gfxcheck {

// What the experiments showed. Nothing where one could not be made.
struct CulpritEvidence {
  bool probe_failed = false;
  bool audit_explains = false;
  // It dies of an illegal instruction with no GPU at work.
  bool is_for_other_cpu = false;
  std::optional<bool> control_fails;
  bool fails_on_another_driver = false;
  bool passes_on_another_driver = false;
};

// Fills in the culprit and the advice.
void judge_culprit(const CulpritEvidence& evidence, Blame& blame);

}  // namespace gfxcheck
