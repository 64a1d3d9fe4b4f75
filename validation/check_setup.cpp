#include "validation/check_setup.hpp"

#include <algorithm>

#include "engine/builtin/builtin_engine.hpp"
#include "engine/llama/build_choice.hpp"
#include "engine/server/server_engine.hpp"
#include "host/backend.hpp"
#include "host/products/products.hpp"
#include "support/calendar.hpp"
#include "validation/build_audit.hpp"
#include "validation/identity.hpp"
#include "validation/suite.hpp"

namespace gfxcheck {
namespace {

CheckPlan plan_of(const CheckRequest& request, const Cache& cache) {
  if (!request.server.empty() && request.models.size() != 1) {
    throw bad_input("--server needs one --model. Give the GGUF file that the server holds.");
  }
  CheckPlan plan{request.suite,
                 request.only,
                 request.seed,
                 {request.devices, request.allow_software},
                 request.server.empty() && request.with_canaries};
  require_well_formed(plan.devices);
  if (plan.suite != speed_suite) {
    load_suite(plan.suite);
  }
  plan.speed = {.depths = request.depths,
                .rounds = request.rounds,
                .tries_cpu = request.tries_cpu && request.server.empty()};
  const auto is_taken = [&](const std::string& name) {
    return canary_recipes().contains(name) || name == probe_cases || name == engine_cases ||
           (plan.suite != speed_suite && speed_recipes().contains(name)) ||
           std::ranges::count(plan.user_models, name, &Subject::name) != 0;
  };
  for (const std::string& source : request.models) {
    Subject subject = Subject::of_user(source, cache);
    // Case ids must be distinct.
    while (is_taken(subject.name)) {
      subject.name += "+";
    }
    plan.user_models.push_back(std::move(subject));
  }
  return plan;
}

// A driver or a ROCm install is named in order to be tested, so it tells the back end too.
std::string backend_of(const CheckRequest& request) {
  if (!request.devices.empty()) {
    return backend::of_device(request.devices.front());
  }
  if (!request.backend.empty() ||
      request.runtime.vulkan_driver.has_value() == request.runtime.rocm.has_value()) {
    return request.backend;
  }
  return request.runtime.rocm ? backend::rocm : backend::vulkan;
}

std::unique_ptr<Engine> launch(const std::optional<llama::Build>& build, const EngineOptions& options) {
  return build ? llama::make_engine(*build, options) : make_builtin_engine(options);
}

}  // namespace

CheckSetup::CheckSetup(const CheckRequest& request, Progress& progress)
    : request_(request),
      progress_(progress),
      plan_(plan_of(request, cache_)),
      policy_(request.policy.empty() ? audit::Policy() : audit::Policy::load(request.policy)),
      options_{with_runtime(environment_for(request.engine), request.runtime), request.engine_flags,
               request.allow_software, request.timeout},
      build_(request.server.empty() ? build_named(request.engine) : std::nullopt),
      goldens_(cache_, request.reference.empty() ? build_ : llama::find_build(request.reference, cache_),
               options_, progress) {
  if (cache_.is_temporary()) {
    progress.note(
        "No cache can be kept in your home folder, so this run starts from nothing. Set GFXCHECK_CACHE to "
        "keep one.");
  }
  for (const std::string& file : request.goldens) {
    goldens_.add_file(file, plan_.user_models);
  }
  if (request.fixed_golden) {
    goldens_.add(Golden(*request.fixed_golden));
  }
  const Environment environment =
      build_ ? build_->copy.applied_to(options_.environment) : options_.environment;
  start_ = {.started = timestamp(),
            .engine_source = request.server.empty() ? request.engine : request.server,
            .engine_is_server = !request.server.empty(),
            .engine_flags = request.engine_flags,
            .runtime = request.runtime,
            .host = take_inventory(machine_root(), environment, request.timeout)};
  if (build_) {
    audit_build(*build_, environment, policy_, start_);
    plan_.self_contained_in = policy_.self_contained ? std::optional(build_->root()) : std::nullopt;
  }
  engine_ = engine_with(options_);
  start_.engine = engine_->survey();
  if (!request.server.empty() && plan_.suite != speed_suite) {
    plan_server_cases();
  }
  // A build may bring a runtime of its own.
  if (const auto runtime = loaded_hip_runtime(start_.engine);
      runtime && loaded_rocm(start_.engine, start_.host) == nullptr) {
    start_.host.rocm.push_back(inspect_rocm(*runtime, start_.host.gpus, environment, request.timeout));
  }
  if (!request.against.empty()) {
    against_ = launch(build_named(request.against), options_);
    start_.against = against_->survey();
  }
  plan_.speed.against = against_.get();
  plan_.speed.bandwidth_of = [this](const Device& device) { return bandwidth_of(device); };
}

std::optional<llama::Build> CheckSetup::build_named(const std::string& source) const {
  if (source == builtin_engine_name) {
    return std::nullopt;
  }
  return llama::choose_build(source, cache_, options_, backend_of(request_),
                             [&](const std::string& sentence) { progress_.note(sentence); });
}

void CheckSetup::plan_server_cases() {
  const Subject& subject = plan_.user_models.front();
  for (Script script : load_suite(plan_.suite).server_scripts) {
    if (!script.otherwise.empty() &&
        std::holds_alternative<std::string>(engine_->adapt(script.with_tokens()))) {
      const Script other = script_named(script.otherwise);
      script = std::holds_alternative<Settings>(engine_->adapt(other.with_tokens())) ? other : script;
    }
    // A golden that was made for `quick` on a build has no rows for these cases, and must still serve.
    if (goldens_.given_file_lacks(subject.order_for({script}))) {
      start_.warnings.push_back(warning(
          finding_class::weak_evidence,
          fmt::format("The golden that you gave has no rows for {}, so that case was left out.", script.name),
          "Make the golden with --suite standard."));
    } else {
      plan_.server_scripts.push_back(script);
    }
  }
}

std::vector<Device> CheckSetup::devices() const {
  const auto choice = choose_devices(start_.engine, plan_.devices);
  const auto* chosen = std::get_if<std::vector<Device>>(&choice);
  return chosen != nullptr ? *chosen : std::vector<Device>();
}

std::set<std::string> CheckSetup::lock_devices() {
  std::set<std::string> gpus;
  for (const Device& device : request_.server.empty() ? devices() : std::vector<Device>()) {
    gpus.insert(identify(device, start_.engine, start_.host).gpu);
  }
  gpus.erase("");
  locks_ = GpuLocks(gpus, [&](const std::string& gpu) {
    progress_.note(fmt::format("Waiting for another gfxcheck to finish with the device ({}).", gpu));
  });
  return gpus;
}

Report CheckSetup::run(const fs::path& out) {
  lock_devices();
  plan_.out = out;
  return run_check(*engine_, plan_, start_, goldens_, cache_, progress_);
}

std::unique_ptr<Engine> CheckSetup::engine_with(const EngineOptions& options) const {
  if (request_.server.empty()) {
    return launch(build_, options);
  }
  return server::connect({request_.server, environment_variable("GFXCHECK_API_KEY").value_or(""),
                          llama::UserFlags(options.flags), options.patience_seconds},
                         plan_.user_models.front().model, plan_.user_models.front().sha256);
}

Subject CheckSetup::subject_named(const std::string& name) const {
  const auto own = std::ranges::find(plan_.user_models, name, &Subject::name);
  if (own == plan_.user_models.end()) {
    return Subject::canary(name, plan_.seed, cache_);
  }
  return {name, Gguf(own->model.paths().front()), own->sha256};
}

std::optional<double> CheckSetup::bandwidth_of(const Device& device) {
  if (!bandwidths_.contains(device.name)) {
    bandwidths_[device.name] = measure_bandwidth_of(device, *make_control(options_));
  }
  return bandwidths_[device.name];
}

}  // namespace gfxcheck
