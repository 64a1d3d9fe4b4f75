#include "validation/audit/audit.hpp"
#include "validation/json_values.hpp"

namespace gfxcheck::audit {
namespace {

Json target_json(const GfxTarget& target) {
  return target.text();
}

Json need_json(const RocmNeed& need) {
  if (need.libraries.empty()) {
    return {};
  }
  return {{"major", or_null(need.major)},
          {"oldest", need.oldest ? Json(need.oldest->text()) : Json()},
          {"libraries", need.libraries}};
}

Json package_json(const PackageAudit& package) {
  Json targets = Json::array();
  for (const TargetAnswer& answer : package.targets) {
    targets.push_back({{"gfx", answer.target.text()},
                       {"runs", package.runs_on(answer)},
                       {"code", answer.code ? Json(name_of(*answer.code)) : Json()}});
  }
  return {{"input", package.name},
          {"holds", list_of(package.holds, target_json)},
          {"targets", targets},
          {"needs_rocm", need_json(package.needs_rocm)},
          {"findings", findings_json(package.findings)}};
}

}  // namespace

Json audit_json(const Audit& audit) {
  Json document = judgement_json("audit", audit.verdict(), audit.all_findings());
  document.update(
      {{"inputs", list_of(audit.packages, package_json)}, {"findings", findings_json(audit.findings)}});
  return document;
}

}  // namespace gfxcheck::audit
