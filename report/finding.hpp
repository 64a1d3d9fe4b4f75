#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gfxcheck {

// The classes that code decides on. Log signatures name more. docs/verdicts.md lists them all.
namespace finding_class {
inline constexpr const char* wrong_logits = "wrong-logits";
inline constexpr const char* non_finite = "non-finite";
inline constexpr const char* gibberish = "gibberish";
inline constexpr const char* looping = "looping";
inline constexpr const char* nondeterministic = "nondeterministic";
inline constexpr const char* wrong_instruction = "wrong-instruction";
inline constexpr const char* slow = "slow";
inline constexpr const char* crash = "crash";
inline constexpr const char* timeout = "timeout";
inline constexpr const char* out_of_memory = "out-of-memory";
inline constexpr const char* no_device = "no-device";
inline constexpr const char* cpu_fallback = "cpu-fallback";
inline constexpr const char* wrong_device = "wrong-device";
inline constexpr const char* missing_library = "missing-library";
inline constexpr const char* missing_code_object = "missing-code-object";
inline constexpr const char* missing_blas_kernels = "missing-blas-kernels";
inline constexpr const char* unknown_target = "unknown-target";
inline constexpr const char* outside_library = "outside-library";
inline constexpr const char* permission_denied = "permission-denied";
inline constexpr const char* missing_device_file = "missing-device-file";
inline constexpr const char* wrong_override = "wrong-override";
inline constexpr const char* unsupported_igpu = "unsupported-igpu";
inline constexpr const char* broken_runtime = "broken-runtime";
inline constexpr const char* stale_runtime = "stale-runtime";
inline constexpr const char* unaudited = "unaudited";
inline constexpr const char* assertion = "assertion";
inline constexpr const char* unsupported_model = "unsupported-model";
inline constexpr const char* unsupported_setting = "unsupported-setting";
inline constexpr const char* partial_cpu_fallback = "partial-cpu-fallback";
inline constexpr const char* partial_offload = "partial-offload";
inline constexpr const char* not_checked = "not-checked";
inline constexpr const char* dropped_variable = "dropped-variable";
inline constexpr const char* last_token_only = "last-token-only";
inline constexpr const char* fails_on_cpu = "fails-on-cpu";
inline constexpr const char* fails_in_company = "fails-in-company";
inline constexpr const char* suspect_model = "suspect-model";
inline constexpr const char* shared_reference = "shared-reference";
inline constexpr const char* software_device = "software-device";
inline constexpr const char* weak_evidence = "weak-evidence";
}  // namespace finding_class

enum class Verdict { pass, fail, untested };
std::string_view name_of(Verdict verdict);

enum class Severity { fault, warning };

std::string_view name_of(Severity severity);

struct Finding {
  std::string kind;
  std::string message;
  // What to do about it, if there is more to say than "report it".
  std::string remedy;
  // Lines of a log that show it.
  std::vector<std::string> evidence;
  Severity severity = Severity::fault;

  bool operator==(const Finding&) const = default;
};

using Findings = std::vector<Finding>;

inline Finding warning(std::string kind, std::string message, std::string remedy = {}) {
  return {std::move(kind), std::move(message), std::move(remedy), {}, Severity::warning};
}

// In order of first appearance, without repeats.
std::vector<std::string> classes_of(const Findings& findings, Severity severity);
Findings as_warnings(Findings findings);
bool has_fault(const Findings& findings);
void append(Findings& findings, const Findings& more);

}  // namespace gfxcheck
