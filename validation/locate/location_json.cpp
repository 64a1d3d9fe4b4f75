#include "validation/json_values.hpp"
#include "validation/locate/location.hpp"

namespace gfxcheck {
namespace {

Json tensor_json(const TensorFacts& tensor) {
  return {{"name", tensor.name}, {"type", tensor.type}, {"shape", tensor.shape}};
}

Json switch_json(const Switch& tried) {
  constexpr std::array effects{"cures", "none", "unknown"};
  return {{"change", tried.change}, {"effect", effects.at(static_cast<size_t>(tried.effect))}};
}

Json operation_json(const WrongOperation& operation) {
  return {{"layer", or_null(operation.layer)},
          {"result", tensor_json(operation.result)},
          {"inputs", list_of(operation.inputs, tensor_json)},
          {"fused", operation.fused},
          {"how", operation.how}};
}

Json smallest_json(const SmallestSetup& smallest) {
  return {{"batch", smallest.shape ? Json(smallest.shape->batch) : Json()},
          {"context", smallest.shape ? Json(smallest.shape->context) : Json()},
          {"settings", settings_json(smallest.settings)}};
}

Json reproduction_json(const Reproduction& reproduction) {
  return {{"script", reproduction.script.string()},
          {"result", text_or_null(reproduction.result)},
          {"shows_fault", reproduction.shows_fault}};
}

}  // namespace

std::string to_json(const Location& location) {
  const auto& operation = location.trace.operation;
  Json document = judgement_json("locate", location.check.verdict(), location.check.all_findings());
  document.update(
      {{"case", location.failure ? Json(location.failure->id()) : Json()},
       {"device", location.failure ? Json(location.failure->device) : Json()},
       {"runs", location.runs},
       {"failed_runs", location.failed_runs},
       {"op", operation ? Json(operation->operation) : Json()},
       {"tensor", operation ? Json(operation->result.name) : Json()},
       {"operation", operation ? operation_json(*operation) : Json()},
       {"remark", text_or_null(location.trace.remark)},
       {"smallest", location.smallest ? smallest_json(*location.smallest) : Json()},
       {"switches", list_of(location.switches, switch_json)},
       {"culprit", name_of(location.blame.culprit)},
       {"evidence", location.blame.evidence},
       {"advice", text_or_null(location.blame.advice)},
       {"reproduction", location.reproduction ? reproduction_json(*location.reproduction) : Json()}});
  return json_text(document);
}

}  // namespace gfxcheck
