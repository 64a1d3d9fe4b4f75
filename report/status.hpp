#pragma once

#include <string_view>

// The words that reports use for cases.
namespace gfxcheck {

enum class Status { pass, fail, skip, error };

std::string_view name_of(Status status);

namespace skip_reason {
// The plan has no such case for this machine, model or set of flags. Nothing that an engine does can cause
// this.
inline constexpr const char* not_applicable = "not-applicable";
// The engine or the reference refused a planned case, such as for its architecture, format or cache type.
inline constexpr const char* unsupported = "unsupported";
// The results were right, but nothing shows that the GPU computed them.
inline constexpr const char* unproven = "unproven";
// Legitimate rounding moves the logits so far that garbage would be within the limits.
inline constexpr const char* too_noisy = "too-noisy";
// The model had already failed, so its golden was not made.
inline constexpr const char* not_reached = "not-reached";
}  // namespace skip_reason

// In place of a model, in cases about the engine itself.
inline constexpr const char* engine_cases = "engine";

// In place of a model, in the ids of instruction probes.
inline constexpr const char* probe_cases = "probe";

// The suite of `bench`, which times the user's models if there are any, and else generated ones.
inline constexpr std::string_view speed_suite = "speed";

// The case that fails when the engine can't start, or lacks the device.
inline constexpr std::string_view start_case = "engine/start";

// The one case of a cell that is only audited.
inline constexpr std::string_view audit_case = "engine/audit";
// The case that is an error when a cell of a matrix got another GPU, driver or ROCm than it names.
inline constexpr const char* identity_scenario = "identity";

// The case that a policy adds if the build must be self-contained.
inline constexpr const char* self_contained_scenario = "self-contained";

// The case that fails when a large model crashes or gives NaN before its golden is made.
inline constexpr const char* screening_scenario = "screen";

}  // namespace gfxcheck
