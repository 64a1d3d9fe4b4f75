#pragma once

#include <optional>
#include <string_view>

#include "support/system.hpp"

namespace gfxcheck {

// The Vulkan driver, ROCm install and variables that an engine is to run with.
struct Runtime {
  std::optional<fs::path> vulkan_driver;
  std::optional<fs::path> rocm;
  Environment variables;
  // Inherited variables to leave out.
  std::vector<std::string> unset;
  // The words that start the engine in a container, a sandbox or an emulator. The driver and ROCm are then
  // paths in there.
  std::vector<std::string> wrapper;
};

// `inherited`, with the runtime selected.
Environment with_runtime(Environment inherited, const Runtime& runtime);

// The manifests that the Vulkan loader would read by default.
std::vector<fs::path> installed_vulkan_drivers(const fs::path& root);

// Where a ROCm install keeps its libraries, on Linux and on Windows. Refuses any other folder.
std::vector<fs::path> rocm_library_folders(const fs::path& rocm);

// The variables that are known to change what a GPU stack computes.
Environment result_changing_variables(const Environment& environment);

// Whether a variable only says who runs a program, where its files are, or which GPUs it may use. A cell of a
// matrix inherits no others.
bool is_harmless_variable(std::string_view name);

// Such as LLAMA_GRAPH_REUSE_DISABLE. These turn off one way of computing, and leave the right answer as it
// is.
bool is_llama_switch(std::string_view name);

// Whether a Vulkan device's name is that of a driver that runs on the CPU.
bool is_software_device(std::string_view description);

}  // namespace gfxcheck
