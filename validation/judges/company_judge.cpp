#include "validation/judges/company_judge.hpp"

namespace gfxcheck {

bool may_be_due_to_company(const CaseResult& result) {
  return result.status == Status::fail || result.status == Status::error;
}

CaseResult judge_both_tries(CaseResult in_company, CaseResult alone) {
  if (in_company.status != Status::fail || alone.status == Status::fail) {
    return alone;
  }
  // That is our own doing. Wrong numbers, a crash or a hang never are.
  if (classes_of(in_company.findings, Severity::fault) == Words{finding_class::out_of_memory}) {
    alone.findings.push_back(
        warning(finding_class::fails_in_company,
                "A case ran out of memory beside other engine processes, and was run again alone.",
                "To save that time, lower --jobs."));
    return alone;
  }
  if (alone.status == Status::pass) {
    in_company.runs += alone.runs;
    in_company.findings.push_back(
        {finding_class::fails_in_company, "it failed beside other engine processes, and passed alone",
         "Either the fault comes and goes, or it needs a GPU that programs share. Run again with --jobs 1 to "
         "tell which."});
  }
  return in_company;
}

}  // namespace gfxcheck
