#include "host/inventory.hpp"

#include "host/driver_probe.hpp"
#include "host/rocm.hpp"
#include "host/runtime.hpp"
#include "host/system_facts.hpp"

namespace gfxcheck {
namespace {

std::optional<std::vector<std::string>> rocblas_targets(const fs::path& folder, const AmdGpus& gpus,
                                                        const Environment& environment) {
  for (const fs::path& library : list_folder(folder)) {
    if (library.has_extension() && library_stem(library.filename().string()) == "rocblas") {
      std::vector<std::string> processors;
      for (const AmdGpu& gpu : gpus.known) {
        if (find_blas_kernels(Blas::rocblas, library, gpu.target, environment).present) {
          processors.push_back(gpu.target.processor);
        }
      }
      return processors;
    }
  }
  return std::nullopt;
}

}  // namespace

RocmInstall inspect_rocm(const fs::path& runtime, const AmdGpus& gpus, const Environment& environment,
                         double timeout_seconds) {
  RocmInstall install = ask_hip(runtime, environment, timeout_seconds);
  install.version = read_fact(runtime.parent_path().parent_path() / ".info/version");
  install.rocblas_targets = rocblas_targets(runtime.parent_path(), gpus, environment);
  return install;
}

Inventory take_inventory(const fs::path& root, const Environment& environment, double timeout_seconds) {
  Inventory inventory{.gpus = find_amd_gpus(root),
                      .vulkan = ask_vulkan(environment, timeout_seconds),
                      .variables = result_changing_variables(environment)};
  describe_system(root, environment, inventory);
  for (const fs::path& runtime : hip_runtimes(root, environment)) {
    inventory.rocm.push_back(inspect_rocm(runtime, inventory.gpus, environment, timeout_seconds));
  }
  return inventory;
}

}  // namespace gfxcheck
