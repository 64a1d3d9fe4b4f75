#include "engine/builtin/builtin_engine.hpp"

#include <algorithm>

#include "engine/builtin/gpu/obstacles.hpp"
#include "engine/builtin/worker/statuses.hpp"
#include "engine/child/child_session.hpp"
#include "engine/factory.hpp"
#include "host/backend.hpp"
#include "host/driver_probe.hpp"
#include "host/runtime.hpp"
#include "support/sha256.hpp"
#include "support/text.hpp"
#include "support/wrapper/wrapper.hpp"

namespace gfxcheck {
namespace {

struct BackendName {
  const char* name;
  const char* remedy;
};

constexpr std::array backends{
    BackendName{"Vulkan", "Install the GPU's driver. On Linux, that is libvulkan1 and mesa-vulkan-drivers."},
    BackendName{"ROCm", "Install ROCm, or name it with --rocm."},
    BackendName{"CUDA", "Install NVIDIA's driver."}};

// The worker's last line says why it gave up, unless a driver failed.
Failure failure_of(child::EngineProcess& process) {
  Failure failure = process.failure();
  const std::optional<Exit> exit = process.watched().exit();
  const Words lines = split(failure.log, "\r\n");
  if (!exit || exit->kind != Exit::Kind::status || lines.empty()) {
    return failure;
  }
  switch (exit->number) {
    case worker::bad_input_status:
      throw bad_input("{}", lines.back());
    case worker::unsupported_status:
      return {Failure::Kind::unsupported, lines.back(), failure.log};
    case worker::trouble_status:
      return {Failure::Kind::harness, "gave up: " + lines.back().substr(0, lines.back().rfind('.')),
              failure.log};
    default:
      return failure;
  }
}

class WorkerSession : public child::ChildSession {
public:
  WorkerSession(const EngineInfo& info, const Launch& launch, Command command, Timeout timeout)
      : ChildSession(info, launch), command_(std::move(command)), timeout_(timeout) {}

private:
  std::unique_ptr<child::Connection> start() override {
    return std::make_unique<child::Connection>(command_, timeout_);
  }
  Failure silence(child::EngineProcess& process, bool /*greeted*/) override { return failure_of(process); }
  Result fits(const Scenario& /*scenario*/) override { return std::nullopt; }

  Command command_;
  Timeout timeout_;
};

class WorkerProbes : public DeviceProbes {
public:
  WorkerProbes(Command command, Timeout timeout) : command_(std::move(command)), timeout_(timeout) {}

  std::variant<ProbeReading, Failure> probe(uint32_t which, std::span<const uint32_t> input) override {
    const std::optional<int32_t> lanes = is_ready() ? connection_->probe(which, input) : std::nullopt;
    ProbeReading reading{static_cast<uint32_t>(lanes.value_or(0)), std::vector<uint32_t>(input.size())};
    if (lanes && connection_->read(std::span(reading.words))) {
      return reading;
    }
    return give_up();
  }

  std::variant<double, Failure> bandwidth() override {
    if (const std::optional<double> rate = is_ready() ? connection_->bandwidth() : std::nullopt) {
      return *rate;
    }
    return give_up();
  }

private:
  bool is_ready() {
    if (connection_) {
      return true;
    }
    connection_ = std::make_unique<child::Connection>(command_, timeout_);
    return connection_->read_lines().has_value();
  }

  Failure give_up() { return failure_of(std::exchange(connection_, nullptr)->process()); }

  Command command_;
  Timeout timeout_;
  std::unique_ptr<child::Connection> connection_;
};

constexpr Capabilities builtin_capabilities{.has_probes = true, .is_control = true};

fs::path worker_program() {
  fs::path program = install_root() / GFXCHECK_WORKER;
  if (!fs::exists(program)) {
    throw trouble("{} is missing. Install gfxcheck again.", program.string());
  }
  return program;
}

std::string digest_of_worker_and_kernels() {
  Sha256 identity;
  identity.update(bytes_of(sha256_of_file(worker_program())));
  for (const fs::path& entry : list_folder(install_root() / GFXCHECK_KERNEL_DIR)) {
    for (const fs::path& file : fs::is_directory(entry) ? list_folder(entry) : std::vector{entry}) {
      identity.update(bytes_of(sha256_of_file(file)));
    }
  }
  return identity.finish();
}

class BuiltinEngine : public Engine {
public:
  explicit BuiltinEngine(EngineOptions options) : options_(std::move(options)) {
    if (!options_.flags.empty()) {
      throw bad_input("the built-in engine takes no flags. Name the build that they are for with --engine.");
    }
    info_ = {.label = "the built-in engine",
             .capabilities = builtin_capabilities,
             .sha256 = digest_of_worker_and_kernels(),
             .no_gpu_remedy = "Install the GPU's driver. gfxcheck doctor tells what else is wrong.",
             .variables = result_changing_variables(options_.environment)};
    if (options_.wrapper) {
      // Only the other side can look for it, so it was found with the rest of the environment.
      hip_runtime_ = options_.environment[worker::hip_runtime_variable];
    } else {
      hip_runtime_ =
          working_hip_runtime(machine_root(), options_.environment, options_.timeout_seconds).value_or("");
    }
    for (const BackendName& backend : backends) {
      list_devices(backend);
    }
  }

  const EngineInfo& info() const override { return info_; }

  std::variant<Settings, std::string> adapt(const Scenario& scenario, const Gguf& model) const override {
    Settings settings = scenario.settings;
    if (settings.placement != Placement::one_device) {
      return "The built-in engine keeps a model on one device.";
    }
    if (settings.kv == KvType::q4_0 || settings.f32_cache || settings.unified_cache) {
      return "The built-in engine gives each sequence a cache of its own, in F16 or Q8_0.";
    }
    if (settings.unified_memory) {
      return "The built-in engine does not use unified memory.";
    }
    if (scenario.has<step::Save>() || (model.has_recurrent_state() && scenario.has<step::Forget>())) {
      return "The built-in engine does not save a sequence's state.";
    }
    settings.flash_attention = true;
    return settings;
  }

  std::unique_ptr<Engine> restarted_with(const EngineOptions& options) const override {
    return make_builtin_engine(options);
  }

  std::set<std::string> switches(const std::string& device) const override {
    if (backend::of_device(device) != backend::vulkan) {
      return {};
    }
    return {"GFXCHECK_VK_DISABLE=matrices", "GFXCHECK_VK_DISABLE=dots", "GFXCHECK_VK_LANES=32"};
  }

  std::optional<std::string> lacks(const Gguf& model) const override {
    return gpu_obstacle(build_graph(model));
  }

  std::unique_ptr<Session> open(const Launch& launch) const override {
    const Settings& settings = launch.settings;
    Command serve =
        command({"serve", launch.devices.front(), fs::absolute(launch.model->paths().front()).string(),
                 std::to_string(settings.micro_batch), std::to_string(settings.sequences),
                 std::string(name_of(settings.kv)), std::to_string(launch.length)});
    serve.needed_paths = launch.model->paths();
    return std::make_unique<WorkerSession>(info_, launch, serve,
                                           child::timeout_for(launch, info_, options_.timeout_seconds));
  }

  std::unique_ptr<DeviceProbes> probes(const std::string& device) const override {
    if (device == cpu_device) {
      return nullptr;
    }
    return std::make_unique<WorkerProbes>(
        command({"serve", device}),
        child::timeout_for({.devices = {device}}, info_, options_.timeout_seconds));
  }

private:
  Command command(Words arguments) const {
    Environment environment =
        options_.wrapper ? options_.wrapper->with_own_libraries(options_.environment) : options_.environment;
    environment[worker::hip_runtime_variable] = hip_runtime_.string();
    return {.program = program_,
            .arguments = std::move(arguments),
            .environment = environment,
            .wrapper = options_.wrapper};
  }

  // Each back end is asked in a process of its own, so that a broken driver hides no other.
  void list_devices(const BackendName& backend) {
    child::Connection connection(command({"survey", backend.name}), {options_.timeout_seconds});
    const auto lines = connection.read_lines();
    if (!lines) {
      const Failure failure = failure_of(connection.process());
      info_.log += failure.log;
      info_.blind_spots.push_back(
          fmt::format("No {} device was checked: the program that listed them {}. Run gfxcheck doctor.",
                      backend.name, failure.detail));
      return;
    }
    for (const child::Connection::Line& line : *lines) {
      if (line[0] == "device") {
        info_.devices.push_back({line[1], line[4], line[2] == "integrated", line[5], std::stoull(line[3])});
      } else if (line[0] == "blind") {
        info_.blind_spots.push_back(line[1]);
      } else if (line[0] == "missing") {
        info_.missing_libraries.push_back({backend.name, line[1], backend.remedy});
      } else if (line[0] == "library" && std::ranges::count(info_.libraries, line[1]) == 0) {
        info_.libraries.push_back(line[1]);
      }
    }
  }

  EngineOptions options_;
  fs::path program_ = worker_program();
  fs::path hip_runtime_;
  EngineInfo info_;
};

class BuiltinAdapter : public Adapter {
public:
  bool is_for(const EngineSource& source) const override { return source.name == builtin_engine_name; }
  Capabilities capabilities() const override { return builtin_capabilities; }

  std::unique_ptr<Engine> make(const EngineSource& /*source*/, const EngineOptions& options,
                               const Cache& /*cache*/, const Notes& /*note*/) const override {
    return make_builtin_engine(options);
  }

  std::string digest(const EngineSource& /*source*/, const Cache& /*cache*/) const override {
    return digest_of_worker_and_kernels();
  }
};

}  // namespace

std::unique_ptr<Engine> make_builtin_engine(const EngineOptions& options) {
  return std::make_unique<BuiltinEngine>(options);
}

const Adapter& builtin_adapter() {
  static const BuiltinAdapter adapter;
  return adapter;
}

}  // namespace gfxcheck
