#include "report/report_json.hpp"

#include <algorithm>
#include <cmath>

#include <re2/re2.h>

#include "report/first_release.hpp"
#include "report/host_json.hpp"
#include "report/json_fields.hpp"
#include "report/policy.hpp"
#include "report/report_folder.hpp"
#include "support/error.hpp"
#include "support/text_input.hpp"

namespace gfxcheck {

template <>
struct JsonForm<Origin> {
  static Json write(Origin origin) { return name_of(origin); }
  static void read(const ParsedJson& json, Origin& origin, const JsonLocation& location) {
    Named named{origin, Origin::runner};
    read_json(json, named, location);
  }
};

static void describe(JsonFields& fields, EngineRecord& engine) {
  fields.required("label", engine.label);
  fields.optional("builtin", engine.is_control);
  fields.optional("server", engine.was_running);
  fields.required("source", engine.source);
  fields.required("sha256", engine.sha256);
  fields.required("flags", engine.flags);
  fields.required("variables", engine.variables);
  fields.optional("added_variables", engine.added_variables);
  fields.required("libraries", engine.libraries);
}

static void describe(JsonFields& fields, Runtime& runtime) {
  fields.optional("driver", runtime.vulkan_driver);
  fields.optional("rocm", runtime.rocm);
  fields.optional("env", runtime.variables);
  fields.unless_empty("wrapper", runtime.wrapper);
}

static void describe(JsonFields& fields, OtherBuild& build) {
  fields.optional("label", build.label);
  fields.optional("sha256", build.sha256);
}

static void describe(JsonFields& fields, DeviceRecord& device) {
  fields.required("name", device.name);
  fields.required("description", device.description);
  bool is_software = device.imitates_gpu();
  fields.required("software", is_software);
  // The first release has no "device_kind", and calls all else hardware.
  if (fields.has("software") && !fields.has("device_kind")) {
    device.kind = DeviceKind::hardware;
  }
  fields.optional("device_kind", Named{device.kind, DeviceKind::software});
  fields.optional("gfx", NullIfEmpty{device.gfx});
  fields.optional("driver", NullIfEmpty{device.driver});
  fields.optional("driver_version", NullIfEmpty{device.driver_version});
  if (fields.is_reading()) {
    device.gfx = lower_case(device.gfx);
    if (device.name == cpu_device || (is_software && !device.imitates_gpu())) {
      device.kind = DeviceKind::software;
    }
  }
}

static void describe(JsonFields& fields, LoadedRocm& rocm) {
  fields.optional("runtime", rocm.runtime);
  fields.optional("version", rocm.version);
}

static void describe(JsonFields& fields, Producer& producer) {
  fields.required("producer", Named{producer.kind, Producer::Kind::llama_cpu});
  fields.required("label", producer.label);
  fields.required("sha256", producer.sha256);
}

static void describe(JsonFields& fields, Examination& examination) {
  fields.optional("english", Named{examination.english, English::bad});
  fields.optional("foreseen", Measured{examination.foreseen});
  fields.optional("chat_template", examination.has_chat_template);
  fields.optional("context", examination.context);
}

static void describe(JsonFields& fields, ModelRecord& model) {
  static const RE2 digest_form("[0-9a-f]{64}");
  fields.required("name", model.name);
  fields.required("canary", model.is_canary);
  fields.required("path", model.path);
  fields.required("sha256", model.sha256);
  fields.check(!fields.is_strict() || RE2::FullMatch(model.sha256, digest_form), "sha256",
               "must be a SHA-256 digest");
  fields.required("architecture", model.architecture);
  fields.unless_empty("golden", model.golden_producer);
  fields.unless_empty("operations", model.operations);
  fields.unless_empty("operations_beyond_canaries", model.operations_beyond_canaries);
  fields.unless_empty("examination", model.examination);
}

static void describe(JsonFields& fields, PlanRecord& plan) {
  fields.essential("run", plan.run);
  fields.essential("not_applicable", plan.not_applicable);
}

static void describe_check(JsonFields& fields, Report& report) {
  fields.required("seconds", Measured{report.seconds});
  fields.check(!std::isnan(report.seconds), "seconds", "must be a number");
  fields.required("suite", report.suite);
  fields.required("seed", report.seed);
  fields.essential("only", report.only);
  fields.unless_empty("operations", report.operations);
  fields.unless_empty("prompt", report.prompt);
  bool is_on_software = report.on_software();
  fields.required("software", is_on_software);
  fields.required("engine", report.engine);
  fields.optional("runtime", report.runtime);
  fields.required("host", report.host);
  fields.required("audit", report.audit);
  fields.required("devices", report.devices);
  if (is_on_software && !report.on_software()) {
    for (DeviceRecord& device : report.devices) {
      device.kind = DeviceKind::software;
    }
  }
  fields.optional("rocm", report.rocm);
  fields.required("models", report.models);
  fields.required("findings", report.warnings);
  fields.unless_empty("plan", report.plan);
  fields.required("cases", report.cases);
  fields.unless_empty("against", report.against);
}

static std::string command_of(const Report& report) {
  if (report.is_audit) {
    return "audit";
  }
  return report.suite == speed_suite ? "bench" : "check";
}

static void describe(JsonFields& fields, Report& report) {
  static const RE2 time_form(R"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)");
  // These are for other programs to read. The policy works them out again.
  Words gaps;
  if (fields.is_reading()) {
    describe(fields, report.stored_header.emplace());
    report.is_audit = report.stored_header->command == "audit";
    fields.check(report.is_audit || fields.has("gfxcheck_version"), "gfxcheck_version", "is missing");
  } else {
    Judgement judgement = judge(report);
    DocumentHeader header = DocumentHeader::of(command_of(report), judgement.verdict, report.all_findings());
    describe(fields, header);
    gaps = std::move(judgement.gaps);
  }
  fields.unless_empty("gaps", gaps);
  fields.required("complete", report.complete);
  fields.essential("started", report.started);
  if (fields.is_reading() && !RE2::FullMatch(report.started, time_form)) {
    fields.refuse("started", "must be a time such as 2026-12-31T23:59:59Z");
  }
  if (report.is_audit) {
    describe_results(fields, report.audit ? *report.audit : report.audit.emplace());
  } else {
    describe_check(fields, report);
  }
  fields.unless_empty("cell", report.cell);
  fields.unless_empty("origin", report.origin);
  fields.unless_empty("logs", report.logs);
  fields.unless_empty("locate", report.location);
  fields.unless_empty("bisect", report.bisection);
}

namespace {

// Errors by position would be most of a report, so only failures and the narrowest pass keep theirs.
void drop_most_error_profiles(std::vector<CaseResult>& cases) {
  const auto narrowest = std::ranges::max_element(cases, {}, [](const CaseResult& result) {
    return result.status == Status::pass ? result.limit_used().value_or(-1) : -1;
  });
  for (CaseResult& result : cases) {
    if (result.status != Status::fail && &result != &*narrowest) {
      for (PhaseResult& phase : result.phases) {
        phase.by_position.clear();
      }
    }
  }
}

void refuse_later_format(const ParsedJson& document, const std::string& name) {
  if (const ParsedJson& format = json_at(document, "/format"); format.is_number() && format > 1) {
    throw bad_input("{} is in a later format than this gfxcheck reads. Get a newer gfxcheck.", name);
  }
}

std::optional<Report> read_any_report(const ParsedJson& document, const std::string& name,
                                      Strictness strictness) {
  const JsonLocation top{name, strictness};
  const std::string command = text_at(document, "/command");
  const bool is_report =
      command == "check" || command == "bench" || (command == "audit" && document.contains("cell"));
  // A file is meant as a report if it has a report's name, or the fields that only a report has.
  const bool is_meant_as_report = fs::path(name).filename() == report_file_name ||
                                  (document.contains("cell") && document.contains("started"));
  if (is_meant_as_report || document.contains("verdict")) {
    refuse_later_format(document, name);
  }
  if (!is_report && is_meant_as_report) {
    top.field("command").refuse("is missing or wrong");
  }
  if (!is_report) {
    return std::nullopt;
  }
  Report report;
  read_json(document, report, top);
  if (is_from_first_release(report)) {
    infer_plan_and_evidence(report);
  }
  return report;
}

template <class Record>
Record load_record(const fs::path& file) {
  const std::string name = file.string();
  const ParsedJson document = parse_json(read_text(file, largest_report), name);
  refuse_later_format(document, name);
  Record record;
  read_json(document, record, {name, Strictness::lenient});
  return record;
}

}  // namespace

std::string to_json(const Report& report) {
  Report shorter = report;
  drop_most_error_profiles(shorter.cases);
  return json_text(as_json(shorter));
}

std::optional<Report> read_report(const ParsedJson& document, const std::string& name) {
  return read_any_report(document, name, Strictness::lenient);
}

std::optional<Report> read_report_strictly(const ParsedJson& document, const std::string& name) {
  return read_any_report(document, name, Strictness::strict);
}

std::optional<Report> load_report(const fs::path& file) {
  return read_report(parse_json(read_text(file, largest_report), file.string()), file.string());
}

LocationRecord load_location(const fs::path& file) {
  return load_record<LocationRecord>(file);
}

BisectionRecord load_bisection(const fs::path& file) {
  return load_record<BisectionRecord>(file);
}

}  // namespace gfxcheck
