#pragma once

#include "engine/child/engine_process.hpp"
#include "engine/llama/build.hpp"
#include "engine/llama/user_flags.hpp"

namespace gfxcheck::llama {

// Turns a launch into a command line that this build understands.
class Launcher {
public:
  Launcher(Build build, const Environment& environment, const EngineOptions& options);

  const Build& build() const { return build_; }
  const Environment& environment() const { return environment_; }
  const UserFlags& flags() const { return flags_; }
  // Null if there is none.
  const Wrapper* wrapper() const { return wrapper_.get(); }
  void set_variable(const std::string& name, const std::string& value) { environment_[name] = value; }

  // Reads the build's --help and --version.
  void learn_about_build();
  // Why the build can't even print its help.
  const std::optional<Failure>& help_failure() const { return help_failure_; }
  const std::string& label() const { return label_; }
  // With a value, the help must list that among the flag's choices.
  bool knows(std::string_view flag, std::string_view value = {}) const;

  // The server with the user's flags and then `arguments`.
  Command command(const std::vector<std::string>& arguments) const;
  // The server listens on loopback only.
  Command command(const Launch& launch, int port) const;

  Timeout timeout() const { return {.idle_seconds = timeout_seconds_}; }

  // The positions that we give each sequence.
  static int context_per_sequence(const Launch& launch);

private:
  Command bare_command(const std::vector<std::string>& arguments) const;
  std::vector<std::string> setting_arguments(const Launch& launch) const;
  std::vector<std::string> placement_arguments(const Launch& launch) const;

  Build build_;
  Environment environment_;
  UserFlags flags_;
  double timeout_seconds_;
  std::shared_ptr<const Wrapper> wrapper_;
  std::string help_;
  std::optional<Failure> help_failure_;
  std::string label_;
};

// `environment`, with every GPU hidden from the Vulkan, HIP, CUDA and SYCL runtimes.
Environment without_gpus(Environment environment);

}  // namespace gfxcheck::llama
