#pragma once

// What a pass needs. Every command and every page asks this, and nothing else decides. docs/verdicts.md gives
// the same rules to users. cell_policy.hpp adds what a gate needs.

#include <string>
#include <vector>

#include "report/report.hpp"

namespace gfxcheck {

// A case, as the policy sees it. A recorded pass that lacks its evidence is a skip here.
struct JudgedCase {
  std::string id;
  Status status = Status::error;
  // The case's faults, or its skip reason.
  Words classes;
  // What went wrong, or why the case has no verdict.
  std::string message;
  // Whether the case keeps its run from passing.
  bool blocks = false;
};

struct Judgement {
  Verdict verdict = Verdict::untested;
  // The report's cases come first, in their order. An audit counts as one case.
  std::vector<JudgedCase> cases;
  // What the run lacks that no case shows, as sentences. Any of these keeps it from passing.
  Words gaps;
};

Judgement judge(const Report& report);

// The same, without the cases that ran only on other devices.
Judgement judge_on_device(const Report& report, const std::string& device);

// Why the verdict is `untested`, as sentences.
std::string why_no_verdict(const Judgement& judgement);

// Whether all-zero logits, whose error is 1, would be beyond this limit.
inline bool can_tell_garbage(float error_limit) {
  return error_limit < 1;
}

// What makes the report's passes less sure, as sentences. A strict gate blocks on any of these.
Words weak_evidence_in(const Report& report);

// The variables that can change results, and that the engine had from the shell in which the run was started.
Words inherited_variables(const Report& report);

// Whether `glob`, which --only or "expect" gave, chooses that case.
bool selects_case(const std::string& glob, const std::string& id);

// Whether --op's "MUL_MAT" or "MUL_MAT:q4_K" means an operation such as "MUL_MAT f32,q4_K".
bool selects_operation(const std::string& wanted, const std::string& operation);

}  // namespace gfxcheck
