#include "validation/check.hpp"

#include <algorithm>

#include <fmt/chrono.h>

#include "cli/commands.hpp"
#include "dashboards/terminal_progress.hpp"
#include "dashboards/terminal_summary.hpp"
#include "engine/builtin/builtin_engine.hpp"
#include "engine/llama/llama_engine.hpp"
#include "engine/server/server_engine.hpp"
#include "validation/build_audit.hpp"
#include "validation/report_folder.hpp"
#include "validation/suite.hpp"

namespace gfxcheck::cli {
namespace {

constexpr std::string_view builtin_name = "builtin";

CheckPlan plan_of(const CheckArguments& arguments, const Cache& cache) {
  if (!arguments.server.empty() && arguments.models.size() != 1) {
    throw bad_input("--server needs one --model. Give the GGUF file that the server holds.");
  }
  CheckPlan plan{arguments.suite,
                 arguments.only,
                 arguments.seed,
                 {arguments.devices, arguments.allow_software},
                 arguments.server.empty()};
  require_well_formed(plan.devices);
  plan.speed = {
      .depths = arguments.depths, .rounds = arguments.rounds, .tries_cpu = arguments.server.empty()};
  for (const std::string& source : arguments.models) {
    Subject subject = Subject::of_user(source, cache);
    // Case ids must be distinct.
    while (canary_recipes().contains(subject.name) || subject.name == probe_cases ||
           subject.name == engine_cases ||
           (plan.suite != speed_suite && speed_recipes().contains(subject.name)) ||
           std::ranges::count(plan.user_models, subject.name, &Subject::name) != 0) {
      subject.name += "+";
    }
    plan.user_models.push_back(std::move(subject));
  }
  return plan;
}

NextSteps next_steps(const CheckArguments& arguments, const fs::path& folder) {
  NextSteps next{{"gfxcheck"}, arguments.engine_flags, folder, find_installed_engines()};
  bool dropping = false;
  for (const std::string& word : arguments.command_line) {
    if (word.starts_with("--")) {
      dropping = word.starts_with("--only") || word.starts_with("--out");
    }
    if (!dropping) {
      next.command.push_back(word);
    }
  }
  if (!next.engine_flags.empty()) {
    next.engine_flags.insert(next.engine_flags.begin(), "--");
  }
  return next;
}

// To git bisect, a build that isn't there is one to skip.
llama::Build find_build_to_check(const CheckArguments& arguments, const Cache& cache) {
  try {
    return llama::find_build(arguments.engine, cache);
  } catch (const Error& error) {
    throw Error(
        arguments.for_bisect && error.kind() == Error::Kind::bad_input ? Error::Kind::trouble : error.kind(),
        error.what());
  }
}

std::unique_ptr<Engine> engine_of(const CheckArguments& arguments, const std::optional<llama::Build>& build,
                                  const EngineOptions& options, const CheckPlan& plan) {
  if (arguments.server.empty()) {
    return build ? llama::make_engine(*build, options) : make_builtin_engine(options);
  }
  return server::connect({arguments.server, environment_variable("GFXCHECK_API_KEY").value_or(""),
                          llama::UserFlags(arguments.engine_flags), arguments.timeout},
                         plan.user_models.front().model, plan.user_models.front().sha256);
}

std::unique_ptr<Engine> other_build(const std::string& source, const EngineOptions& options,
                                    const Cache& cache) {
  if (source.empty()) {
    return nullptr;
  }
  return source == builtin_name ? make_builtin_engine(options)
                                : llama::make_engine(llama::find_build(source, cache), options);
}

// Each device is measured once, and only if a case asks.
auto bandwidth_meter(const EngineOptions& options) {
  return [&options, known = std::map<std::string, std::optional<double>>()](const Device& device) mutable {
    if (!known.contains(device.name)) {
      known[device.name] =
          measure_bandwidth_of(device, *make_builtin_engine({.environment = options.environment,
                                                             .patience_seconds = options.patience_seconds}));
    }
    return known[device.name];
  };
}

ExitCode run_suite(const CheckArguments& arguments) {
  const Cache cache = Cache::of_user();
  CheckPlan plan = plan_of(arguments, cache);
  const auto policy = arguments.policy.empty() ? audit::Policy() : audit::Policy::load(arguments.policy);
  const EngineOptions options{environment_of(arguments.runtime), arguments.engine_flags,
                              arguments.allow_software, arguments.timeout};
  const bool names_build = arguments.server.empty() && arguments.engine != builtin_name;
  const auto build = names_build ? std::optional(find_build_to_check(arguments, cache)) : std::nullopt;

  TerminalProgress progress;
  GoldenSource goldens(cache,
                       arguments.reference.empty() ? build : llama::find_build(arguments.reference, cache),
                       options, progress);
  for (const std::string& file : arguments.goldens) {
    goldens.add_file(file, plan.user_models);
  }
  Report start{.started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
               .engine_source = arguments.server.empty() ? arguments.engine : arguments.server,
               .engine_flags = arguments.engine_flags,
               .host = take_inventory(machine_root(), options.environment, arguments.timeout)};
  if (build) {
    audit_build(*build, options.environment, policy, start);
    plan.self_contained_in = policy.self_contained ? std::optional(build->root()) : std::nullopt;
  }
  const std::unique_ptr<Engine> engine = engine_of(arguments, build, options, plan);
  const std::unique_ptr<Engine> against = other_build(arguments.against, options, cache);
  plan.speed.against = against.get();
  plan.speed.bandwidth_of = bandwidth_meter(options);
  start.against = against ? std::optional(against->survey()) : std::nullopt;

  plan.out = arguments.out.empty() ? new_run_folder("gfxcheck-out") : fs::path(arguments.out);
  const Report report = run_check(*engine, plan, std::move(start), goldens, cache, progress);
  progress.finish();
  fmt::print("{}",
             arguments.json ? to_json(report) : terminal_summary(report, next_steps(arguments, plan.out)));
  const bool unusable = !report.cases.empty() && report.cases.front().id() == start_case;
  return arguments.for_bisect && unusable ? ExitCode::no_verdict : exit_code_of(report.verdict());
}

}  // namespace

ExitCode check(const CheckArguments& arguments) {
  load_suite(arguments.suite);
  return run_suite(arguments);
}

ExitCode bench(const CheckArguments& arguments) {
  CheckArguments timed = arguments;
  timed.suite = speed_suite;
  return run_suite(timed);
}

}  // namespace gfxcheck::cli
