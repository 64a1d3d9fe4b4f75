#include "validation/check_setup.hpp"

#include <algorithm>

#include "host/backend.hpp"
#include "host/products/products.hpp"
#include "support/calendar.hpp"
#include "support/wrapper/wrapper.hpp"
#include "validation/case_names.hpp"
#include "validation/engine_machine.hpp"
#include "validation/identity.hpp"
#include "validation/operation_choice.hpp"
#include "validation/own_prompt.hpp"
#include "validation/suite.hpp"

namespace gfxcheck {
namespace {

CheckOptions options_of(const CheckRequest& request, const Cache& cache) {
  if (!request.server.empty() && request.models.size() != 1) {
    throw bad_input("--server needs one --model. Give the GGUF file that the server holds.");
  }
  CheckOptions options{request.suite,
                       request.only,
                       request.seed,
                       {request.devices, request.allow_software},
                       request.server.empty() && request.with_canaries};
  options.is_emulated = request.is_emulated;
  options.operations = read_operation_choice(request.operations);
  options.prompt = request.prompt;
  options.jobs = request.jobs;
  if (!request.prompt.empty() && request.models.empty()) {
    throw bad_input("a prompt needs a model to read it. Give one with --model.");
  }
  const Words adjustments = adjustments_in(request.engine_flags);
  if (!adjustments.empty() && request.models.empty()) {
    throw bad_input(
        "the engine flag {} changes the right answer, so no canary's golden fits. Give the model that it is "
        "for with --model, or leave it out.",
        adjustments.front());
  }
  require_well_formed(options.devices);
  if (options.suite != speed_suite) {
    load_suite(options.suite);
  }
  options.speed = {.depths = request.depths,
                   .rounds = request.rounds,
                   .tries_cpu = request.tries_cpu && request.server.empty()};
  const auto is_taken = [&](const std::string& name) {
    return canary_recipes().contains(name) || name == probe_cases || name == engine_cases ||
           (options.suite != speed_suite && speed_recipes().contains(name)) ||
           std::ranges::count(options.user_models, name, &CheckedModel::name) != 0;
  };
  const auto add = [&](CheckedModel model) {
    // Case ids must be distinct.
    while (is_taken(model.name)) {
      model.name += "+";
    }
    options.user_models.push_back(std::move(model));
  };
  for (const std::string& source : request.models) {
    CheckedModel model = CheckedModel::of_user(source, cache);
    model.name = request.model_names.contains(source) ? request.model_names.at(source) : model.name;
    add(adjustments.empty() ? model : model.with_adjustments(adjustments, cache));
  }
  const bool can_see = request.server.empty() && options.suite != speed_suite;
  if (const std::string projector = can_see ? projector_in(request.engine_flags) : ""; !projector.empty()) {
    if (request.models.size() != 1) {
      throw bad_input("--mmproj needs one --model. Give the model that the projector is for.");
    }
    add(options.user_models.front().with_projector(projector, cache));
  }
  return options;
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

EngineSource source_of(const CheckRequest& request, const CheckOptions& options) {
  if (request.server.empty()) {
    return {request.engine, backend_of(request)};
  }
  const CheckedModel& model = options.user_models.front();
  // A server knows the model by its file's digest, which has no flags in it.
  const std::string digest = model.gguf.adjustments().empty()
                                 ? model.sha256
                                 : CheckedModel::of_user(request.models.front(), Cache::of_user()).sha256;
  return {.name = request.server, .held_model = EngineSource::HeldModel{&model.gguf, digest}};
}

EngineOptions engine_options_of(const CheckRequest& request, const Cache& cache) {
  const Runtime& runtime = request.runtime;
  EngineOptions options{with_runtime(environment_for(request.engine), {.unset = runtime.unset}),
                        request.engine_flags, request.allow_software, request.timeout};
  if (!runtime.wrapper.empty()) {
    options.wrapper =
        open_wrapper({runtime.wrapper, options.environment, cache.wrappers(), 10 * request.timeout});
    options.environment = options.wrapper->environment();
  }
  options.environment = environment_with(options, runtime);
  return options;
}

// The engine's variables that came neither from the user's shell nor from --env.
Words variables_added_for(const EngineInfo& info, const Runtime& runtime) {
  const Environment shell =
      with_runtime(current_environment(), {.variables = runtime.variables, .unset = runtime.unset});
  Words added;
  for (const auto& [name, value] : info.variables) {
    if (const auto found = shell.find(name); found == shell.end() || found->second != value) {
      added.push_back(name);
    }
  }
  return added;
}

}  // namespace

CheckSetup::CheckSetup(const CheckRequest& request, Progress& progress)
    : request_(request),
      progress_(progress),
      check_options_(options_of(request, cache_)),
      policy_(request.policy.empty() ? audit::Policy() : audit::Policy::load(request.policy)),
      options_(engine_options_of(request, cache_)),
      goldens_(cache_, trusted_engine_maker(), progress) {
  const EngineSource source = source_of(request, check_options_);
  require_globs_to_match(check_options_, adapter_for(source).capabilities());
  if (cache_.is_temporary()) {
    progress.note(
        "No cache can be kept in your home folder, so this run starts from nothing. Set GFXCHECK_CACHE to "
        "keep one.");
  }
  for (const std::string& file : request.goldens) {
    goldens_.add_file(file, check_options_.user_models);
  }
  if (request.fixed_golden) {
    goldens_.add(Golden(*request.fixed_golden));
  }
  cache_.remove_leftovers();
  start_.started = timestamp();
  progress.wait_started("Starting the engine");
  engine_ = start_engine(source);
  describe_engine_and_host();
  if (!engine_->info().capabilities.can_be_started && check_options_.suite != speed_suite) {
    plan_server_cases();
  }
  for (const CheckedModel& model : check_options_.user_models) {
    // An engine that can't start is a fault to report, whatever the prompt.
    if (!request.prompt.empty() && model.gguf.projector() == nullptr && !engine_->info().failure) {
      check_options_.prompted_models.push_back(with_own_prompt(model, request.prompt, *engine_, progress));
    }
  }
  if (!request.against.empty()) {
    against_ = start_engine({request.against, source.backend});
    start_.against = OtherBuild{against_->info().label, against_->info().sha256};
  }
  check_options_.speed.against = against_.get();
  check_options_.speed.bandwidth_of = [this](const Device& device) { return bandwidth_of(device); };
}

std::unique_ptr<Engine> CheckSetup::start_engine(const EngineSource& source) const {
  return make_engine(source, options_, cache_,
                     [&](const std::string& sentence) { progress_.note(sentence); });
}

GoldenSource::TrustedEngineMaker CheckSetup::trusted_engine_maker() const {
  if (!request_.reference.empty()) {
    return GoldenSource::trusted_engine_named(request_.reference, options_, cache_);
  }
  if (!adapter_for(source_of(request_, check_options_)).capabilities().makes_goldens) {
    return {};
  }
  return [this] {
    EngineOptions options = options_;
    options.hides_gpus = true;
    return engine_->restarted_with(options);
  };
}

void CheckSetup::describe_engine_and_host() {
  const EngineInfo& info = engine_->info();
  start_.engine = {.label = info.label,
                   .is_control = info.capabilities.is_control,
                   .was_running = !info.capabilities.can_be_started,
                   .source = request_.server.empty() ? request_.engine : request_.server,
                   .sha256 = info.sha256,
                   .flags = request_.engine_flags,
                   .variables = info.variables,
                   .added_variables = variables_added_for(info, request_.runtime),
                   .libraries = info.libraries};
  start_.runtime = request_.runtime;
  inspect_machine(*engine_, options_, request_.policy, start_);
  if (const std::optional<EngineFiles> files = engine_->files(); files && policy_.self_contained) {
    check_options_.self_contained_in = files->root;
  }
  if (const RocmInstall* rocm = loaded_rocm(info, start_.host)) {
    start_.rocm = LoadedRocm{rocm->runtime.string(), version_of(*rocm)};
  }
}

void CheckSetup::plan_server_cases() {
  const CheckedModel& model = check_options_.user_models.front();
  for (ScenarioSpec spec : load_suite(check_options_.suite).fixed_model_specs) {
    if (!spec.otherwise.empty() &&
        std::holds_alternative<std::string>(engine_->adapt(spec.with_tokens(), model.gguf))) {
      const ScenarioSpec other = spec_named(spec.otherwise);
      spec = std::holds_alternative<Settings>(engine_->adapt(other.with_tokens(), model.gguf)) ? other : spec;
    }
    // A golden that was made for `quick` on a build has no rows for these cases, and must still serve.
    if (goldens_.given_file_lacks(model.order_for({spec}))) {
      start_.warnings.push_back(warning(
          finding_class::weak_evidence,
          fmt::format("The golden that you gave has no rows for {}, so that case was left out.", spec.name),
          "Make the golden with --suite standard."));
    } else {
      check_options_.fixed_model_specs.push_back(spec);
    }
  }
}

std::vector<Device> CheckSetup::devices() const {
  const auto choice = choose_devices(engine_->info(), check_options_.devices);
  const auto* chosen = std::get_if<std::vector<Device>>(&choice);
  return chosen != nullptr ? *chosen : std::vector<Device>();
}

std::set<std::string> CheckSetup::lock_devices() {
  std::set<std::string> gpus;
  for (const Device& device :
       engine_->info().capabilities.can_be_started ? devices() : std::vector<Device>()) {
    gpus.insert(identify(device, engine_->info(), start_.host).gpu);
  }
  gpus.erase("");
  locks_ = GpuLocks(gpus, [&](const std::string& sentence) {
    progress_.note(sentence);
    progress_.wait_started("Waiting for the GPU");
  });
  return gpus;
}

Report CheckSetup::run(const fs::path& out) {
  lock_devices();
  check_options_.out = out;
  return run_check(*engine_, check_options_, start_, goldens_, cache_, progress_);
}

CheckedModel CheckSetup::model_of(const CaseResult& result) const {
  const auto& models = result.is_own_prompt() ? check_options_.prompted_models : check_options_.user_models;
  const auto own = std::ranges::find(models, result.model, &CheckedModel::name);
  return own != models.end() ? *own : CheckedModel::canary(result.model, check_options_.seed, cache_);
}

ScenarioSpec CheckSetup::spec_of(const CaseResult& result) const {
  ScenarioSpec spec = spec_named(result.scenario);
  if (result.is_own_prompt()) {
    const std::vector<ScenarioSpec> specs = own_prompt_specs(model_of(result), *engine_);
    spec = *std::ranges::find(specs, result.scenario, &ScenarioSpec::name);
  }
  spec.settings = result.settings;
  return spec;
}

std::optional<double> CheckSetup::bandwidth_of(const Device& device) {
  if (!bandwidths_.contains(device.name)) {
    bandwidths_[device.name] = measure_bandwidth_of(device, *make_control(options_));
  }
  return bandwidths_[device.name];
}

}  // namespace gfxcheck
