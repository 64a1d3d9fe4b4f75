#include "report/json_output.hpp"

#include <re2/re2.h>

#include "report/json_fields.hpp"

namespace gfxcheck {

std::string program_version() {
  return GFXCHECK_VERSION;
}

DocumentHeader DocumentHeader::of(std::string command, Verdict verdict, const Findings& findings) {
  return {std::move(command), verdict, classes_of(findings, Severity::fault),
          classes_of(findings, Severity::warning)};
}

bool is_class_name(const std::string& name) {
  static const RE2 form("[a-z][a-z0-9-]*");
  return RE2::FullMatch(name, form);
}

void describe_classes(JsonFields& fields, std::string_view key, std::vector<std::string>& classes) {
  constexpr size_t most_classes = 64;
  fields.required(key, classes);
  if (fields.is_strict()) {
    fields.check(classes.size() <= most_classes && std::ranges::all_of(classes, is_class_name), key,
                 "must be a list of at most 64 classes");
  }
}

void describe(JsonFields& fields, DocumentHeader& header) {
  int format = 1;
  fields.essential("format", format);
  if (format != 1) {
    fields.refuse("format", "must be 1");
  }
  if (fields.is_reading()) {
    header.gfxcheck_version.clear();
  }
  fields.essential("command", header.command);
  fields.essential("verdict", Named{header.verdict, Verdict::untested});
  describe_classes(fields, "faults", header.faults);
  describe_classes(fields, "warnings", header.warnings);
  fields.optional("gfxcheck_version", header.gfxcheck_version);
}

void describe_loosely(JsonFields& fields, DocumentHeader& header) {
  if (fields.is_reading()) {
    fields.optional("command", header.command);
    fields.optional("verdict", Named{header.verdict, Verdict::untested});
    fields.optional("faults", header.faults);
    fields.optional("warnings", header.warnings);
    fields.optional("gfxcheck_version", header.gfxcheck_version);
  } else {
    describe(fields, header);
  }
}

void describe(JsonFields& fields, Finding& finding) {
  fields.required("class", finding.kind);
  fields.check(!fields.is_strict() || is_class_name(finding.kind), "class", "must be a class");
  fields.required("severity", Named{finding.severity, Severity::warning});
  fields.required("message", finding.message);
  fields.required("remedy", finding.remedy);
  fields.required("evidence", finding.evidence);
}

Json judgement_json(std::string_view command, Verdict verdict, const Findings& findings) {
  return as_json(DocumentHeader::of(std::string(command), verdict, findings));
}

Json findings_json(const Findings& findings) {
  return as_json(findings);
}

std::string json_text(const Json& document) {
  return document.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace gfxcheck
