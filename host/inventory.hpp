#pragma once

#include "host/amd_gpus.hpp"
#include "host/machine.hpp"

namespace gfxcheck {

struct HipDevice {
  std::string name;
  std::string target;
};

struct RocmInstall {
  // The HIP runtime's library.
  fs::path runtime;
  std::optional<std::string> version;
  // The rest is what that runtime said when loaded.
  std::string runtime_version;
  // Nothing if it did not say.
  std::optional<std::vector<HipDevice>> devices;
  std::string problem;
  // Those of this machine's processors that its rocBLAS has kernels for. Nothing if it has no rocBLAS.
  std::optional<std::vector<std::string>> rocblas_targets;
  // The engine's build brought this runtime. It is not installed on the machine.
  bool is_bundled = false;
};

struct VulkanDevice {
  std::string name;
  // discrete, integrated, virtual, cpu or other.
  std::string kind;
  std::string pci_id;
  std::string api_version;
  std::string driver;
  std::string driver_version;
  int subgroup_size = 0;
  // All zeros if the driver does not tell.
  std::string pci_address;
};

struct VulkanInventory {
  // Nothing if the loader did not say.
  std::optional<std::vector<VulkanDevice>> devices;
  std::string problem;
};

struct VersionedFile {
  fs::path path;
  // Empty if it records none.
  std::string version;
};

// One of the names that the HIP runtime has on Windows.
struct HipDll {
  // For a program that has none beside it.
  VersionedFile loads;
  // Those of the same name that it wins over.
  std::vector<VersionedFile> hidden;
};

struct WindowsFacts {
  std::vector<fs::path> hip_sdks;
  std::vector<HipDll> hip_dlls;
};

// What a machine has that bears on its GPUs' results. An empty optional is unknown.
struct Inventory {
  std::optional<std::string> system;
  std::optional<std::string> kernel;
  std::optional<bool> amdgpu_loaded;
  // Only AMD's own packages of the driver have one. The kernel's driver goes by the kernel's.
  std::optional<std::string> amdgpu_version;
  bool in_container = false;
  AmdGpus gpus;
  std::vector<DeviceFile> device_files;
  std::vector<RocmInstall> rocm;
  VulkanInventory vulkan;
  Environment variables;
  std::optional<WindowsFacts> windows;
};

// Loads that HIP runtime in a child process.
RocmInstall inspect_rocm(const fs::path& runtime, const AmdGpus& gpus, const Environment& environment,
                         double timeout_seconds);

// As a program with that environment would find things. Drivers are asked in child processes.
Inventory take_inventory(const fs::path& root, const Environment& environment, double timeout_seconds);

}  // namespace gfxcheck
