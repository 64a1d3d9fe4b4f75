#include "diagnosis/doctor.hpp"
#include "report/host_json.hpp"
#include "report/json_fields.hpp"

namespace gfxcheck {

std::string doctor_json(const Inventory& inventory, const Findings& findings) {
  Json document = judgement_json("doctor", Verdict::pass, findings);
  document.update({{"findings", findings_json(findings)}, {"host", as_json(inventory)}});
  return json_text(document);
}

}  // namespace gfxcheck
