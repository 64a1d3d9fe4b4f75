#pragma once

#include "diagnosis/audit/policy.hpp"
#include "engine/factory.hpp"
#include "host/gpu_lock.hpp"
#include "host/runtime.hpp"
#include "validation/check.hpp"

namespace gfxcheck {

// A check as the user words it.
struct CheckRequest {
  std::string engine{builtin_engine_name};
  // If this is set, the running server at this address is checked, and `engine` is not used.
  std::string server;
  std::vector<std::string> engine_flags;
  std::vector<std::string> devices;
  Runtime runtime;
  bool allow_software = false;
  std::vector<std::string> models;
  bool with_canaries = true;
  std::string suite = "quick";
  std::vector<std::string> only;
  uint64_t seed = default_seed;
  std::string reference;
  std::vector<std::string> goldens;
  std::string policy;
  double timeout = 60;

  // For the suite `speed_suite`.
  std::string against;
  std::vector<int> depths;
  int rounds = 0;
  bool tries_cpu = true;

  // A golden that an earlier check used, for a canary or a model of the user's.
  std::optional<fs::path> fixed_golden;
  // Chooses among a product's copies of llama.cpp, if `devices` does not.
  std::string backend;
  // The user says that the device is an emulator.
  bool is_emulated = false;

  std::string prompt;
  // As they were typed after --op.
  std::vector<std::string> operations;
  // Engine processes at once. 0 leaves it to the machine.
  int jobs = 0;
  // The names that an earlier check gave to some of `models`.
  std::map<std::string, std::string> model_names;
};

// Everything that a request names, found and started. Making it refuses what is wrong with the request.
class CheckSetup {
public:
  CheckSetup(const CheckRequest& request, Progress& progress);

  // The report as it stands before any case.
  Report& start() { return start_; }
  // These replace the request's devices.
  void use_devices(const std::vector<std::string>& names) { check_options_.devices.names = names; }
  // Empty if the engine does not offer them.
  std::vector<Device> devices() const;

  // Waits until no other gfxcheck uses those devices, and keeps them for as long as this object lives.
  // Returns their GPUs.
  std::set<std::string> lock_devices();
  Report run(const fs::path& out);
  std::vector<CaseResult> list() const { return list_cases(*engine_, check_options_, cache_, progress_); }

  const Engine& engine() const { return *engine_; }
  const EngineOptions& options() const { return options_; }

  GoldenSource& goldens() { return goldens_; }
  // What a case of this check ran.
  CheckedModel model_of(const CaseResult& result) const;
  ScenarioSpec spec_of(const CaseResult& result) const;

private:
  std::unique_ptr<Engine> start_engine(const EngineSource& source) const;
  GoldenSource::TrustedEngineMaker trusted_engine_maker() const;
  void describe_engine_and_host();
  void plan_server_cases();
  std::optional<double> bandwidth_of(const Device& device);

  CheckRequest request_;
  Progress& progress_;
  Cache cache_ = Cache::of_user();
  CheckOptions check_options_;
  audit::Policy policy_;
  EngineOptions options_;

  GoldenSource goldens_;
  Report start_;
  GpuLocks locks_;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<Engine> against_;
  std::map<std::string, std::optional<double>> bandwidths_;
};

}  // namespace gfxcheck
