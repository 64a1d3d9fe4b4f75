#include "runners/bisect/bisection.hpp"
#include "validation/json_values.hpp"

namespace gfxcheck {

Json witness_json(const Witness& witness) {
  return {{"name", witness.name},
          {"subject", witness.subject},
          {"passes", witness.tally.passes},
          {"failures", witness.tally.failures},
          {"skipped", witness.tally.skipped},
          {"detail", witness.detail},
          {"report", witness.report}};
}

std::string to_json(const Bisection& bisection) {
  const Json before = bisection.before.name;
  const Json change = bisection.suspects.size() == 1 ? Json(bisection.suspects.front().name) : Json();
  const bool fix = bisection.finds_fix;
  Json document = judgement_json("bisect", Verdict::fail, {{bisection.fault.kind}});
  document.update({{"case", bisection.case_id},
                   {"last_good", fix ? Json() : before},
                   {"first_bad", fix ? Json() : change},
                   {"last_bad", fix ? before : Json()},
                   {"first_good", fix ? change : Json()},
                   {"suspects", list_of(bisection.suspects, witness_json)},
                   {"confidence", bisection.confidence},
                   {"builds", bisection.builds},
                   {"tried", list_of(bisection.tried, witness_json)},
                   {"folder", bisection.folder.string()}});
  return json_text(document);
}

}  // namespace gfxcheck
