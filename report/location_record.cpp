#include "report/location_record.hpp"

#include <array>

#include "report/case_result.hpp"
#include "report/json_fields.hpp"

namespace gfxcheck {

std::string_view name_of(Blame::Culprit culprit) {
  constexpr std::array<std::string_view, 3> names{"engine", "driver", "unknown"};
  return names.at(static_cast<size_t>(culprit));
}

std::string_view name_of(Switch::Effect effect) {
  constexpr std::array<std::string_view, 3> names{"cures", "none", "unknown"};
  return names.at(static_cast<size_t>(effect));
}

static void describe(JsonFields& fields, TensorFacts& tensor) {
  fields.optional("name", tensor.name);
  fields.optional("type", tensor.type);
  fields.optional("shape", tensor.shape);
}

static void describe(JsonFields& fields, Switch& tried) {
  fields.optional("change", tried.change);
  fields.optional("effect", Named{tried.effect, Switch::Effect::unknown});
}

static void describe(JsonFields& fields, WrongOperation& operation) {
  fields.optional("layer", operation.layer);
  fields.optional("result", operation.result);
  fields.optional("inputs", operation.inputs);
  fields.optional("fused", operation.fused);
  fields.optional("how", operation.how);
}

static void describe(JsonFields& fields, SmallestSetup& smallest) {
  std::optional<int> batch = smallest.shape ? std::optional(smallest.shape->batch) : std::nullopt;
  std::optional<int> context = smallest.shape ? std::optional(smallest.shape->context) : std::nullopt;
  fields.optional("batch", batch);
  fields.optional("context", context);
  fields.optional("settings", smallest.settings);
  if (fields.is_reading() && batch) {
    smallest.shape = BatchShape{context.value_or(0), *batch};
  }
}

static void describe(JsonFields& fields, Reproduction& reproduction) {
  fields.optional("script", reproduction.script);
  fields.optional("result", NullIfEmpty{reproduction.result});
  fields.optional("shows_fault", reproduction.shows_fault);
}

// "op" and "tensor" stand at the top of the document, beside "operation".
static void describe_operation(JsonFields& fields, std::optional<WrongOperation>& operation) {
  std::string name = operation ? operation->operation : "";
  std::string tensor = operation ? operation->result.name : "";
  fields.optional("op", NullIfEmpty{name});
  fields.optional("tensor", NullIfEmpty{tensor});
  fields.optional("operation", operation);
  if (fields.is_reading() && !name.empty()) {
    operation = operation.value_or(WrongOperation());
    operation->operation = name;
    operation->result.name = tensor;
  }
}

void describe(JsonFields& fields, LocationRecord& location) {
  describe_loosely(fields, location.header);
  fields.optional("case", NullIfEmpty{location.case_id});
  fields.optional("device", NullIfEmpty{location.device});
  fields.optional("runs", location.runs);
  fields.optional("failed_runs", location.failed_runs);
  describe_operation(fields, location.trace.operation);
  fields.optional("remark", NullIfEmpty{location.trace.remark});
  fields.optional("smallest", location.smallest);
  fields.optional("switches", location.switches);
  fields.optional("culprit", Named{location.blame.culprit, Blame::Culprit::unknown});
  fields.optional("evidence", location.blame.evidence);
  fields.optional("advice", NullIfEmpty{location.blame.advice});
  fields.optional("reproduction", location.reproduction);
}

std::string to_json(const LocationRecord& location) {
  return json_text(as_json(location));
}

}  // namespace gfxcheck
