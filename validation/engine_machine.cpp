#include "validation/engine_machine.hpp"

#include <algorithm>

#include "engine/builtin/worker/statuses.hpp"
#include "host/backend.hpp"
#include "host/driver_probe.hpp"
#include "host/rocm.hpp"
#include "report/host_json.hpp"
#include "report/json_fields.hpp"
#include "support/parent_channel.hpp"
#include "support/text_input.hpp"
#include "support/watched_process.hpp"
#include "support/wrapper/wrapper.hpp"
#include "validation/build_audit.hpp"
#include "validation/identity.hpp"

namespace gfxcheck {
namespace {

constexpr const char* question_channel = "GFXCHECK_QUESTION_CHANNEL";

// What the functions below need to know. Each uses only some of it.
struct Question {
  std::string topic;
  Environment environment;
  // The same, for starting our own probes.
  Environment probe_environment;
  double timeout_seconds = 0;
  Runtime runtime;
  Device device;
  std::string engine_source;
  std::optional<EngineFiles> files;
  std::optional<fs::path> loaded_hip_runtime;
  fs::path policy;
};

struct Answer {
  Environment environment;
  RuntimePaths paths;
  std::string driver;
  Inventory host;
  std::optional<audit::Audit> audit;
  Findings warnings;
  // Set if the question could not be answered.
  std::string error;
  bool is_bad_input = false;
};

void describe(JsonFields& fields, Question& question) {
  fields.essential("topic", question.topic);
  fields.essential("environment", question.environment);
  fields.essential("probe_environment", question.probe_environment);
  fields.essential("timeout_seconds", question.timeout_seconds);
  fields.essential("driver", question.runtime.vulkan_driver);
  fields.essential("rocm", question.runtime.rocm);
  fields.essential("variables", question.runtime.variables);
  fields.essential("device", question.device.name);
  fields.essential("description", question.device.description);
  fields.essential("engine_source", question.engine_source);
  fields.essential("loaded_hip_runtime", question.loaded_hip_runtime);
  fields.essential("policy", question.policy);
  if (fields.has("binaries")) {
    question.files.emplace();
  }
  if (question.files) {
    fields.essential("binaries", question.files->binaries);
    fields.essential("library_folders", question.files->library_folders);
  }
}

void describe(JsonFields& fields, Answer& answer) {
  fields.essential("environment", answer.environment);
  fields.essential("driver_library", answer.paths.driver_library);
  fields.essential("rocm_folder", answer.paths.rocm);
  fields.essential("installed_drivers", answer.paths.installed_drivers);
  fields.essential("driver", answer.driver);
  describe_with_addresses(fields, answer.host);
  fields.essential("audit", answer.audit);
  fields.essential("warnings", answer.warnings);
  fields.essential("error", answer.error);
  fields.essential("is_bad_input", answer.is_bad_input);
}

RuntimePaths paths_of(const Runtime& runtime) {
  RuntimePaths paths{.rocm = runtime.rocm ? fs::weakly_canonical(*runtime.rocm) : "",
                     .installed_drivers = installed_vulkan_drivers(machine_root())};
  if (const auto& manifest = runtime.vulkan_driver) {
    const fs::path named =
        text_at(parse_json(read_text(*manifest, size_t{1} << 20U), manifest->string()), "/ICD/library_path");
    paths.driver_library =
        named.has_parent_path() ? fs::weakly_canonical(manifest->parent_path() / named) : named;
  }
  return paths;
}

std::string driver_behind(const Question& question) {
  std::string name = backend::of_device(question.device.name);
  if (name == backend::rocm) {
    const std::vector<fs::path> runtimes = chosen_hip_runtimes(machine_root(), question.environment);
    return "ROCm at " + (runtimes.empty() ? "" : runtimes.front().parent_path().string());
  }
  if (name == backend::vulkan) {
    const VulkanInventory inventory = ask_vulkan(question.probe_environment, question.timeout_seconds);
    for (const VulkanDevice& each : inventory.devices.value_or(std::vector<VulkanDevice>())) {
      if (each.name == question.device.description) {
        return fmt::format("{} {}", each.driver, each.driver_version);
      }
    }
  }
  return name;
}

Answer inventory_and_audit(const Question& question) {
  Report report;
  report.engine.source = question.engine_source;
  report.host = take_inventory(machine_root(), question.probe_environment, question.timeout_seconds);
  if (question.files) {
    audit_build(*question.files, question.environment,
                question.policy.empty() ? audit::Policy() : audit::Policy::load(question.policy), report);
  }
  // A build may bring a runtime of its own.
  std::vector<RocmInstall>& installs = report.host.rocm;
  if (const auto& runtime = question.loaded_hip_runtime;
      runtime && std::ranges::count(installs, *runtime, &RocmInstall::runtime) == 0) {
    installs.push_back(
        inspect_rocm(*runtime, report.host.gpus, question.probe_environment, question.timeout_seconds));
    installs.back().is_bundled = true;
  }
  return {.host = report.host, .audit = report.audit, .warnings = report.warnings};
}

// It also names the HIP runtime for the built-in engine, whose worker must stay free of the libraries for
// finding one.
Environment environment_inside(const Question& question) {
  Environment environment = with_runtime(question.environment, question.runtime);
  const Environment for_probes = with_runtime(question.probe_environment, question.runtime);
  environment[worker::hip_runtime_variable] =
      working_hip_runtime(machine_root(), for_probes, question.timeout_seconds).value_or("").string();
  return environment;
}

Answer answer_here(const Question& question) {
  if (question.topic == "environment") {
    return {.environment = environment_inside(question)};
  }
  if (question.topic == "paths") {
    return {.paths = paths_of(question.runtime)};
  }
  return question.topic == "driver" ? Answer{.driver = driver_behind(question)}
                                    : inventory_and_audit(question);
}

// A message is its size, and then its JSON.
template <class Record>
std::vector<std::byte> message_of(const Record& record) {
  const std::string text = as_json(record).dump(-1, ' ', false, Json::error_handler_t::replace);
  ByteWriter message;
  message.write(static_cast<uint32_t>(text.size()));
  message.append(bytes_of(text));
  return {message.bytes().begin(), message.bytes().end()};
}

template <class Record>
Record record_in(const std::string& text) {
  const std::string name = "a message through the wrapper";
  Record record;
  read_json(parse_json(text, name), record, {name, Strictness::lenient});
  return record;
}

Answer ask_through_wrapper(const EngineOptions& options, const Question& question) {
  const TemporaryFolder folder;
  Command command{own_program(),
                  {answering_command},
                  options.wrapper->with_own_libraries(options.wrapper->environment()),
                  folder.path() / "log",
                  question_channel};
  command.wrapper = options.wrapper;
  if (question.files) {
    command.needed_paths = question.files->binaries;
    command.needed_paths.push_back(question.files->root);
  }
  if (!question.policy.empty()) {
    command.needed_paths.push_back(question.policy);
  }
  // It waits in turn for each driver, which may take the whole timeout.
  WatchedProcess process(command, {10 * options.timeout_seconds, Timeout::Work::uses_processor});
  uint32_t size = 0;
  std::string text;
  if (process.write(message_of(question)) && process.read(std::as_writable_bytes(std::span(&size, 1)))) {
    text.resize(size);
  }
  if (text.empty() || !process.read(std::as_writable_bytes(std::span(text)))) {
    constexpr size_t log_bytes = 400;
    throw trouble(
        "gfxcheck does not run inside the wrapper: {}. Use gfxcheck's package, which needs only glibc 2.28.",
        trim(read_tail(command.log, log_bytes)));
  }
  auto answer = record_in<Answer>(text);
  if (!answer.error.empty()) {
    throw Error(answer.is_bad_input ? Error::Kind::bad_input : Error::Kind::trouble,
                "inside the wrapper, " + answer.error);
  }
  return answer;
}

Answer ask(const EngineOptions& options, Question question) {
  question.timeout_seconds = options.timeout_seconds;
  if (!options.wrapper) {
    question.probe_environment = question.environment;
    return answer_here(question);
  }
  question.probe_environment = options.wrapper->with_own_libraries(question.environment);
  return ask_through_wrapper(options, question);
}

}  // namespace

Environment environment_with(const EngineOptions& options, const Runtime& runtime) {
  Runtime chosen{runtime.vulkan_driver, runtime.rocm, runtime.variables};
  if (!options.wrapper) {
    return with_runtime(options.environment, chosen);
  }
  return ask(options, {.topic = "environment", .environment = options.environment, .runtime = chosen})
      .environment;
}

RuntimePaths find_runtime_paths(const EngineOptions& options, const Runtime& runtime) {
  return ask(options, {.topic = "paths", .runtime = runtime}).paths;
}

std::string name_driver_of(const Device& device, const EngineOptions& options) {
  return ask(options, {.topic = "driver", .environment = options.environment, .device = device}).driver;
}

void inspect_machine(const Engine& engine, const EngineOptions& options, const std::string& policy,
                     Report& report) {
  Answer answer = ask(options, {.topic = "machine",
                                .environment = engine.environment_from(options.environment),
                                .engine_source = report.engine.source,
                                .files = engine.files(),
                                .loaded_hip_runtime = loaded_hip_runtime(engine.info()),
                                .policy = policy.empty() ? "" : fs::absolute(policy)});
  report.host = std::move(answer.host);
  report.audit = std::move(answer.audit);
  std::ranges::move(answer.warnings, std::back_inserter(report.warnings));
}

void answer_parent() {
  const ParentChannel channel(question_channel);
  std::string text(channel.read<uint32_t>(), '\0');
  channel.read(std::as_writable_bytes(std::span(text)));
  Answer answer;
  try {
    answer = answer_here(record_in<Question>(text));
  } catch (const Error& error) {
    answer.error = message_unless_interrupted(error);
    answer.is_bad_input = error.kind() == Error::Kind::bad_input;
  }
  channel.write(message_of(answer));
}

}  // namespace gfxcheck
