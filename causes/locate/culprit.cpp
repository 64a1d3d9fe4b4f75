#include "causes/locate/culprit.hpp"

#include "validation/judges/failure_judge.hpp"

namespace gfxcheck {

void judge_culprit(const CulpritEvidence& evidence, Blame& blame) {
  const bool control_fails = evidence.control_fails.value_or(false);
  if (evidence.is_for_other_cpu) {
    blame.culprit = Blame::Culprit::engine;
    blame.advice = other_cpu_remedy;
  } else if (evidence.probe_failed ||
             (evidence.passes_on_another_driver && control_fails && !evidence.fails_on_another_driver)) {
    blame.culprit = Blame::Culprit::driver;
  } else if (evidence.fails_on_another_driver || evidence.audit_explains) {
    blame.culprit = Blame::Culprit::engine;
  } else if (evidence.passes_on_another_driver) {
    blame.advice =
        "It takes this build and this driver together: the driver may miscompile a sound kernel, or the "
        "kernel may rely on what no driver promises. Find the change on each side with gfxcheck bisect, and "
        "run a Vulkan build under the validation layers.";
  } else {
    const char* hint = control_fails ? "That suggests the driver or the card. " : "That suggests the build. ";
    blame.advice = fmt::format(
        "{}The same build on a second driver would decide: give one with --other-driver or --other-rocm.",
        evidence.control_fails ? hint : "");
  }
}

}  // namespace gfxcheck
