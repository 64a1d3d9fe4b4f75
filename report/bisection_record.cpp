#include "report/bisection_record.hpp"

#include "report/json_fields.hpp"

namespace gfxcheck {

void describe(JsonFields& fields, TriedCandidate& candidate) {
  fields.optional("name", candidate.name);
  fields.optional("subject", candidate.subject);
  fields.optional("passes", candidate.tally.passes);
  fields.optional("failures", candidate.tally.failures);
  fields.optional("skipped", candidate.tally.skipped);
  fields.optional("detail", candidate.detail);
  fields.optional("report", candidate.report);
}

// The names of the two ends say whether a fault or its fix was sought.
static void describe_ends(JsonFields& fields, BisectionRecord& bisection) {
  std::string last_good;
  std::string first_bad;
  std::string last_bad;
  std::string first_good;
  (bisection.finds_fix ? last_bad : last_good) = bisection.before.name;
  (bisection.finds_fix ? first_good : first_bad) =
      bisection.suspects.size() == 1 ? bisection.suspects.front().name : "";
  fields.optional("last_good", NullIfEmpty{last_good});
  fields.optional("first_bad", NullIfEmpty{first_bad});
  fields.optional("last_bad", NullIfEmpty{last_bad});
  fields.optional("first_good", NullIfEmpty{first_good});
  fields.optional("suspects", bisection.suspects);
  if (fields.is_reading()) {
    bisection.finds_fix = !last_bad.empty();
    bisection.before.name = bisection.finds_fix ? last_bad : last_good;
    if (const std::string& change = bisection.finds_fix ? first_good : first_bad;
        bisection.suspects.empty() && !change.empty()) {
      bisection.suspects.push_back({change});
    }
  }
}

void describe(JsonFields& fields, BisectionRecord& bisection) {
  DocumentHeader header{"bisect", Verdict::fail, {bisection.fault_class}};
  describe_loosely(fields, header);
  if (fields.is_reading() && !header.faults.empty()) {
    bisection.fault_class = header.faults.front();
  }
  fields.optional("case", bisection.case_id);
  describe_ends(fields, bisection);
  fields.optional("confidence", bisection.confidence);
  fields.optional("builds", bisection.builds);
  fields.optional("tried", bisection.tried);
  fields.optional("folder", bisection.folder);
}

Json tried_json(const TriedCandidate& candidate) {
  return as_json(candidate);
}

std::string to_json(const BisectionRecord& bisection) {
  return json_text(as_json(bisection));
}

}  // namespace gfxcheck
