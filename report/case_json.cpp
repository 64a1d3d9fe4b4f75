#include <algorithm>
#include <cmath>

#include "report/case_result.hpp"
#include "report/json_fields.hpp"

namespace gfxcheck {

// A pair of numbers, since a report has many of them.
template <>
struct JsonForm<PositionShare> {
  static Json write(const PositionShare& point) { return {point.position, as_json(point.share)}; }
  static void read(const ParsedJson& json, PositionShare& point, const JsonLocation& location) {
    if (!json.is_array() || json.size() != 2) {
      location.refuse("must be a position and a share");
    }
    read_json(json[0], point.position, location.item(0));
    read_json(json[1], point.share, location.item(1));
  }
};

static void describe(JsonFields& fields, WrongRow& row) {
  fields.required("sequence", row.sequence);
  fields.required("position", row.position);
  fields.required("token", row.token);
  fields.required("expected", row.expected);
  fields.required("actual", row.actual);
}

static void describe(JsonFields& fields, PhaseResult& phase) {
  fields.required("name", phase.name);
  fields.required("rows", phase.rows);
  fields.required("non_finite_rows", phase.non_finite_rows);
  fields.required("error", phase.error);
  fields.required("error_limit", phase.error_limit);
  fields.required("worst_logit", phase.worst_logit);
  fields.required("worst_logit_limit", phase.worst_logit_limit);
  fields.required("kl_divergence", phase.kl_divergence);
  fields.required("top1_agreement", phase.top1_agreement);
  fields.required("limit_used", phase.limit_used);
  fields.unless_empty("first_wrong", phase.first_wrong);
  fields.unless_empty("by_position", phase.by_position);
}

static void describe(JsonFields& fields, TextResult& text) {
  fields.required("prompt", text.prompt);
  fields.required("text", text.text);
  std::optional<std::string> reference_text =
      text.disputed > 0 || !text.reference_text.empty() ? std::optional(text.reference_text) : std::nullopt;
  fields.required("reference_text", reference_text);
  fields.required("tokens", text.tokens);
  fields.required("disputed_tokens", text.disputed);
  if (fields.is_reading()) {
    text.reference_text = reference_text.value_or("");
  }
}

static void describe(JsonFields& fields, Evidence& evidence) {
  fields.essential("device_kind", Named{evidence.device_kind, DeviceKind::software});
  fields.essential("proof", Named{evidence.proof, Proof::unrecorded});
  fields.essential("share", Measured{evidence.share});
  fields.essential("cpu_operations", evidence.cpu_operations);
  fields.essential("independent_golden", evidence.has_independent_golden);
}

static void describe(JsonFields& fields, Comparison& comparison) {
  fields.optional("tokens_per_second", Measured{comparison.other_rate});
  fields.optional("ratio", Measured{comparison.ratio});
  fields.optional("lowest", Measured{comparison.lowest});
  fields.optional("highest", Measured{comparison.highest});
  fields.optional("difference", Named{comparison.difference, Comparison::Difference::faster});
}

static void describe(JsonFields& fields, Rate& rate) {
  fields.optional("phase", rate.phase);
  fields.check(!fields.has("phase") || rate.phase == "prompt" || rate.phase == "decode", "phase",
               "must be prompt or decode");
  fields.optional("depth", rate.depth);
  fields.optional("tokens", rate.tokens);
  fields.optional("tokens_per_second", Measured{rate.median});
  fields.optional("cpu_tokens_per_second", Measured{rate.on_cpu});
  fields.unless_empty("against", rate.comparison);
}

static void describe(JsonFields& fields, Speed& speed) {
  fields.optional("rates", speed.rates);
  fields.optional("rounds", speed.rounds);
  fields.optional("device_bytes", speed.device_bytes);
  fields.optional("cpu_operations", speed.cpu_operations);
  fields.optional("bytes_per_token", speed.bytes_per_token);
  fields.optional("bandwidth", Measured{speed.bandwidth});
  std::optional<double> share = speed.bandwidth_share();
  fields.optional("bandwidth_share", Measured{share});
}

void describe(JsonFields& fields, Settings& settings) {
  fields.optional("micro_batch", settings.micro_batch);
  fields.optional("sequences", settings.sequences);
  fields.optional("unified_cache", settings.unified_cache);
  if (fields.is_reading() || settings.unified_memory) {
    fields.optional("unified_memory", settings.unified_memory);
  }
  if (fields.is_reading() || settings.f32_cache) {
    fields.optional("f32_cache", settings.f32_cache);
  }
  fields.optional("flash_attention", settings.flash_attention);
  fields.optional("cache", Named{settings.kv, kv_types.back()});
  fields.optional("placement", Named{settings.placement, placements.back()});
}

static void describe_id(JsonFields& fields, CaseResult& result) {
  std::string id = result.id();
  fields.essential("id", id);
  if (fields.is_reading()) {
    const size_t slash = id.rfind('/');
    if (slash == std::string::npos) {
      fields.refuse("id", "must be MODEL/SCENARIO");
    }
    result.model = id.substr(0, slash);
    result.scenario = id.substr(slash + 1);
    fields.check(!result.model.empty() && !result.scenario.empty() && id.find('/') == slash, "id",
                 "must be MODEL/SCENARIO");
  }
}

// "faults" and "warnings" repeat the classes of the findings. A fault that is only in that list still counts.
static void describe_findings(JsonFields& fields, Findings& findings) {
  Words faults = classes_of(findings, Severity::fault);
  Words warnings = classes_of(findings, Severity::warning);
  describe_classes(fields, "faults", faults);
  describe_classes(fields, "warnings", warnings);
  fields.required("findings", findings);
  for (const std::string& kind : faults) {
    if (std::ranges::none_of(findings, [&](const Finding& finding) {
          return finding.kind == kind && finding.severity == Severity::fault;
        })) {
      findings.push_back({kind, "the report gives no details"});
    }
  }
}

void describe(JsonFields& fields, CaseResult& result) {
  describe_id(fields, result);
  fields.required("device", result.device);
  fields.essential("status", Named{result.status, Status::error});
  describe_findings(fields, result.findings);
  fields.required("settings", result.settings);
  fields.required("runs", result.runs);
  fields.required("failed_runs", result.failed_runs);
  fields.required("seconds", Measured{result.seconds});
  fields.check(!std::isnan(result.seconds), "seconds", "must be a number");
  fields.required("phases", result.phases);
  fields.required("texts", result.texts);
  fields.unless_empty("logits_sha256", result.logits_sha256);
  fields.unless_empty("evidence", result.evidence);
  fields.unless_empty("reason", result.reason);
  if (fields.is_strict() && (result.status == Status::skip || fields.has("reason"))) {
    fields.check(is_class_name(result.reason), "reason", "must be a skip reason");
  }
  fields.unless_empty("detail", result.detail);
  fields.unless_empty("log", result.log_file);
  fields.unless_empty("speed", result.speed);
}

}  // namespace gfxcheck
