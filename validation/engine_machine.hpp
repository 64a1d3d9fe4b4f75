#pragma once

#include "engine/engine.hpp"
#include "report/report.hpp"

// Questions about the machine as the engine sees it. A wrapper may show the engine other drivers and files
// than ours. Then a second gfxcheck, started through the wrapper, gives the answers.
namespace gfxcheck {

// The options' environment, with the runtime selected. Refuses a driver or a ROCm install that is not there.
Environment environment_with(const EngineOptions& options, const Runtime& runtime);

// Where a runtime's files really are, with links followed.
struct RuntimePaths {
  // The library that the driver's manifest names. It is a bare name if the manifest has no more.
  fs::path driver_library;
  fs::path rocm;
  // The manifests that the Vulkan loader reads by default.
  std::vector<fs::path> installed_drivers;
};

RuntimePaths find_runtime_paths(const EngineOptions& options, const Runtime& runtime);

// Two set-ups have the same driver behind a device if these names are equal.
std::string name_driver_of(const Device& device, const EngineOptions& options);

// Gives the report its inventory, and the audit of a HIP build. `policy` is a file's name, or empty.
void inspect_machine(const Engine& engine, const EngineOptions& options, const std::string& policy,
                     Report& report);

// The second gfxcheck runs as this command. It answers one question from its parent.
inline constexpr const char* answering_command = "answer-in-wrapper";
void answer_parent();

}  // namespace gfxcheck
