#include "dashboards/report_words.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "dashboards/sharing/private_words.hpp"

namespace gfxcheck {
namespace {

void add_option(Lines& words, const char* option, const std::string& value) {
  if (!value.empty()) {
    words.insert(words.end(), {option, value});
  }
}

std::string source_in(const ReportFile& file, const std::string& name, const std::string& otherwise) {
  const Facts& sources = file.summary.sources();
  return sources.contains(name) ? sources.at(name) : otherwise;
}

void add_engine(const ReportFile& file, Lines& words) {
  const Report& report = file.report;
  if (report.engine.was_running) {
    add_option(words, "--server", report.engine.source);
    return;
  }
  // A link to the latest build leads elsewhere by tomorrow, so a cell's own record of the build comes first.
  add_option(words, "--engine", source_in(file, "build", report.engine.source));
  Lines devices;
  std::ranges::transform(report.devices, std::back_inserter(devices), &DeviceRecord::name);
  add_option(words, "--device",
             devices.empty() && !report.cases.empty() ? report.cases.front().device : join(devices, ","));
  add_option(words, "--driver", report.runtime.vulkan_driver.value_or("").string());
  add_option(words, "--rocm", report.runtime.rocm.value_or("").string());
  for (const auto& [name, value] : report.runtime.variables) {
    add_option(words, "--env", fmt::format("{}={}", name, value));
  }
  for (const std::string& word : without_secrets(report.runtime.wrapper)) {
    words.push_back("--wrapper=" + word);
  }
  if (report.on_software()) {
    words.emplace_back(file.summary.device_kind == DeviceKind::emulated ? "--emulated" : "--allow-software");
  }
}

NamedFacts without_empty(NamedFacts facts) {
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

}  // namespace

std::string description_of(const DeviceRecord& device) {
  if (!device.imitates_gpu()) {
    return device.description;
  }
  return device.description + (device.kind == DeviceKind::emulated ? ", emulated" : ", a software driver");
}

std::string build_name(const ReportFile& file) {
  const Report& report = file.report;
  if (report.engine.is_control) {
    return "built-in " + file.summary.fact("gfxcheck");
  }
  if (!report.engine.label.empty() || !report.cell) {
    return report.engine.label;
  }
  return trim(report.cell->names.engine + " " + source_in(file, "tag", ""));
}

std::string reproducing_command(const ReportFile& file, const CaseResult* one_case) {
  const Report& report = file.report;
  Lines words{"gfxcheck", report.stored_header->command};
  if (report.is_audit) {
    words.push_back(source_in(file, "build", "BUILD"));
    add_option(words, "--gfx", report.cell->names.target);
    return shell_command(without_secrets(words));
  }
  add_engine(file, words);
  add_option(words, "--suite", report.suite == speed_suite ? "" : report.suite);
  add_option(words, "--seed", report.seed == 1 ? "" : std::to_string(report.seed));
  for (const ModelRecord& model : report.models) {
    add_option(words, "--model", model.is_canary ? "" : model.path);
  }
  for (const std::string& operation : report.operations) {
    add_option(words, "--op", operation);
  }
  if (one_case != nullptr ? one_case->is_own_prompt()
                          : std::ranges::any_of(report.cases, &CaseResult::is_own_prompt)) {
    add_option(words, "--prompt", report.prompt.empty() ? "A PRIVATE TEXT" : report.prompt);
  }
  const bool stands_alone =
      one_case != nullptr && one_case->model != engine_cases && one_case->scenario != screening_scenario;
  for (const std::string& glob : stands_alone ? Lines{one_case->id()} : report.only) {
    add_option(words, "--only", glob);
  }
  if (!report.engine.flags.empty()) {
    words.emplace_back("--");
    words.insert(words.end(), report.engine.flags.begin(), report.engine.flags.end());
  }
  return shell_command(without_secrets(words));
}

NamedFacts digest_facts(const ReportFile& file) {
  const Report& report = file.report;
  return without_empty({{"SHA-256 of its programs and libraries", report.engine.sha256},
                        {"SHA-256 of all its files", report.cell ? report.cell->build_sha256 : ""}});
}

Lines cures_in(const Report& report) {
  Lines cures;
  for (const Switch& tried : report.location ? report.location->switches : std::vector<Switch>()) {
    if (tried.effect == Switch::Effect::cures) {
      cures.push_back(tried.change);
    }
  }
  return cures;
}

NamedFacts location_facts(const Report& report) {
  if (!report.location) {
    return {};
  }
  const LocationRecord& location = *report.location;
  const std::optional<WrongOperation>& operation = location.trace.operation;
  std::string smallest;
  if (location.smallest && location.smallest->shape) {
    const BatchShape& shape = *location.smallest->shape;
    smallest = fmt::format("a batch of {}, after a context of {}", shape.batch, shape.context);
  }
  return without_empty(
      {{"Case", location.case_id},
       {"First wrong operation",
        operation ? fmt::format("{} ({}) {}", operation->operation, operation->result.name, operation->how)
                  : location.trace.remark},
       {"Smallest set-up", smallest},
       {"Cured by", join(cures_in(report), "; or ")},
       {"Likely culprit", std::string(name_of(location.blame.culprit))},
       {"Evidence", join(location.blame.evidence, " ")},
       {"Advice", location.blame.advice},
       {"With llama.cpp's own tools", location.reproduction ? location.reproduction->result : ""}});
}

NamedFacts bisection_facts(const Report& report) {
  if (!report.bisection) {
    return {};
  }
  const BisectionRecord& bisection = *report.bisection;
  Lines suspects;
  for (const TriedCandidate& suspect : bisection.suspects) {
    suspects.push_back(trim(suspect.name + " " + suspect.subject));
  }
  return without_empty({{bisection.finds_fix ? "First good" : "First bad", join(suspects, ", or ")},
                        {bisection.finds_fix ? "Last bad" : "Last good", bisection.before.name},
                        {"Case", bisection.case_id}});
}

}  // namespace gfxcheck
