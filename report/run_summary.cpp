#include "report/run_summary.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "report/json_fields.hpp"

namespace gfxcheck {
namespace {

Facts facts_of(const Report& report) {
  Facts facts{
      {"build", report.cell ? report.cell->build_sha256 : report.engine.sha256},
      {"label", report.engine.label},
      {"kernel", report.host.kernel.value_or("")},
      {"amdgpu", report.host.amdgpu_version.value_or("")},
      {"gfxcheck", report.stored_header ? report.stored_header->gfxcheck_version : program_version()}};
  const auto add = [&](const std::string& name, const std::string& more) {
    facts[name] += facts[name].empty() ? more : ", " + more;
  };
  bool uses_rocm = report.devices.empty();
  for (const DeviceRecord& device : report.devices) {
    add("device", device.description);
    add("driver", trim(device.driver + " " + device.driver_version));
    uses_rocm = uses_rocm || device.name.starts_with("ROCm");
  }
  facts["rocm"] = uses_rocm && report.rocm ? report.rocm->version : "";
  for (const AmdGpu& gpu : report.host.gpus.known) {
    for (const auto& [part, version] : gpu.firmware) {
      add("firmware " + part, version);
    }
  }
  for (const auto& [name, value] : report.engine.variables) {
    // Schedulers set these for each job.
    if (!name.ends_with("_VISIBLE_DEVICES") && name != "GPU_DEVICE_ORDINAL") {
      facts["variable " + name] = value;
    }
  }
  for (const auto& [name, value] : report.cell ? report.cell->setup : Facts()) {
    facts["setting " + name] = value;
  }
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

std::string installed_drivers_of(const Inventory& host) {
  std::set<std::string> drivers;
  for (const VulkanDevice& device : host.vulkan.devices.value_or(std::vector<VulkanDevice>())) {
    drivers.insert(device.driver + " " + device.driver_version);
  }
  for (const RocmInstall& install : host.rocm) {
    // An engine that crashes as it starts never shows the runtime that it brings.
    if (!install.is_bundled) {
      drivers.insert(fmt::format("ROCm {} with {} GPUs", install.version.value_or(install.runtime_version),
                                 install.devices ? install.devices->size() : 0));
    }
  }
  return join({drivers.begin(), drivers.end()}, ", ");
}

Words targets_of(const Report& report, Verdict verdict) {
  Words targets;
  for (const DeviceRecord& device : report.devices) {
    targets.push_back(device.gfx);
  }
  if (report.is_audit && report.audit) {
    for (const audit::PackageAudit& package : report.audit->packages) {
      for (const audit::TargetAnswer& answer : package.targets) {
        if (verdict == Verdict::fail || package.runs_on(answer)) {
          targets.push_back(answer.target.text());
        }
      }
    }
  }
  return targets;
}

std::map<std::string, double> rates_of(const Report& report) {
  std::map<std::string, double> rates;
  for (const CaseResult& result : report.cases) {
    for (const Rate& rate : result.speed ? result.speed->rates : std::vector<Rate>()) {
      if (rate.median > 0) {
        rates[fmt::format("{}, {} at depth {}", result.id(), rate.phase, rate.depth)] = rate.median;
      }
    }
  }
  return rates;
}

bool is_partial(const Report& report) {
  const bool is_as_matrix_asked = report.cell && report.cell->setup.contains(only_setting) &&
                                  report.cell->setup.at(only_setting) == shell_command(report.only);
  return (!report.only.empty() && !is_as_matrix_asked) || !report.operations.empty();
}

}  // namespace

const std::string& RunSummary::fact(const std::string& name) const {
  static const std::string unknown;
  const auto found = facts.find(name);
  return found != facts.end() ? found->second : unknown;
}

const std::string& RunSummary::cell_id() const {
  static const std::string none;
  return cell ? cell->names.id : none;
}

const Facts& RunSummary::sources() const {
  static const Facts none;
  return cell ? cell->sources : none;
}

RunSummary summarise(const Report& report, std::string path) {
  RunSummary run{.path = std::move(path),
                 .started = report.started,
                 .judgement = judge(report),
                 .is_audit = report.is_audit,
                 .complete = report.complete,
                 .partial = is_partial(report),
                 .community = report.origin == Origin::community,
                 .suite = report.suite,
                 .cell = report.cell,
                 .inherited_variables = inherited_variables(report),
                 .weak_evidence = weak_evidence_in(report),
                 .facts = facts_of(report),
                 .programs_sha256 = report.engine.sha256,
                 .installed_drivers = installed_drivers_of(report.host),
                 .rates = rates_of(report)};
  run.targets = targets_of(report, run.verdict());
  if (!report.devices.empty()) {
    run.device_kind = std::ranges::max(report.devices, {}, &DeviceRecord::kind).kind;
  }
  return run;
}

// A pass is written as its id alone, since nearly all cases are passes.
template <>
struct JsonForm<JudgedCase> {
  static void list_fields(JsonFields fields, JudgedCase& judged) {
    fields.essential("id", judged.id);
    fields.essential("status", Named{judged.status, Status::error});
    fields.essential("classes", judged.classes);
    fields.essential("message", judged.message);
    fields.essential("blocks", judged.blocks);
  }
  static Json write(JudgedCase judged) {
    if (judged.status == Status::pass) {
      return judged.id;
    }
    Json object;
    list_fields(JsonFields(object), judged);
    return object;
  }
  static void read(const ParsedJson& json, JudgedCase& judged, const JsonLocation& location) {
    if (json.is_string()) {
      judged = {json.get<std::string>(), Status::pass};
    } else {
      list_fields({json, location}, judged);
    }
  }
};

static void describe(JsonFields& fields, RunSummary& run) {
  fields.essential("path", run.path);
  fields.essential("started", run.started);
  fields.essential("verdict", Named{run.judgement.verdict, Verdict::untested});
  fields.essential("cases", run.judgement.cases);
  fields.essential("gaps", run.judgement.gaps);
  fields.essential("is_audit", run.is_audit);
  fields.essential("complete", run.complete);
  fields.essential("partial", run.partial);
  fields.essential("community", run.community);
  fields.essential("suite", run.suite);
  fields.essential("cell", run.cell);
  fields.essential("device_kind", Named{run.device_kind, DeviceKind::software});
  fields.essential("targets", run.targets);
  fields.essential("inherited_variables", run.inherited_variables);
  fields.essential("weak_evidence", run.weak_evidence);
  fields.essential("facts", run.facts);
  fields.optional("programs_sha256", run.programs_sha256);
  fields.essential("installed_drivers", run.installed_drivers);
  fields.essential("rates", run.rates);
}

std::string pack_summary(const RunSummary& run) {
  return as_json(run).dump(-1, ' ', false, Json::error_handler_t::replace);
}

RunSummary unpack_summary(const std::string& packed) {
  const std::string name = "an entry of the history index";
  RunSummary run;
  read_json(parse_json(packed, name), run, {name, Strictness::lenient});
  return run;
}

}  // namespace gfxcheck
