#include "validation/identity.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "host/backend.hpp"
#include "host/gfx_products.hpp"
#include "host/rocm.hpp"
#include "host/runtime.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

// Among the back end's devices with the same description.
size_t rank_among_equals(const Device& device, const EngineInfo& info) {
  return std::count_if(info.devices.begin(), std::ranges::find(info.devices, device.name, &Device::name),
                       [&](const Device& other) {
                         return other.description == device.description &&
                                backend::of_device(other.name) == backend::of_device(device.name);
                       });
}

const VulkanDevice* vulkan_device_behind(const Device& device, const EngineInfo& info,
                                         const Inventory& host) {
  if (!host.vulkan.devices) {
    return nullptr;
  }
  std::vector<const VulkanDevice*> offered;
  for (const VulkanDevice& each : *host.vulkan.devices) {
    offered.push_back(&each);
  }
  if (!info.chosen_vulkan_devices.empty()) {
    const std::vector<const VulkanDevice*> all = std::exchange(offered, {});
    for (const std::string& number : split(info.chosen_vulkan_devices, ", ")) {
      if (const size_t index = backend::index_of_device(number); index < all.size()) {
        offered.push_back(all[index]);
      }
    }
  }
  std::erase_if(offered, [&](const VulkanDevice* each) { return each->name != trim(device.description); });
  const size_t rank = rank_among_equals(device, info);
  return rank < offered.size() ? offered[rank] : nullptr;
}

void identify_vulkan(const VulkanDevice& device, const Inventory& host, DeviceIdentity& identity) {
  identity.driver = device.driver;
  identity.driver_version = device.driver_version;
  std::vector<AmdGpu> alike = host.gpus.known;
  std::erase_if(alike, [&](const AmdGpu& gpu) { return gpu.pci_id != device.pci_id; });
  std::ranges::stable_partition(alike,
                                [&](const AmdGpu& gpu) { return gpu.pci_address == device.pci_address; });
  if (!alike.empty()) {
    identity.gpu = gpu_name(alike.front());
    identity.gfx = alike.front().target.processor;
  }
  // A container may have the GPU and no KFD.
  if (identity.gfx.empty() && device.pci_id.starts_with("1002:")) {
    identity.gfx = processor_of_device(device.name, device.pci_id);
  }
}

// If both the HIP runtime and the Linux kernel name a gfx target, they must agree.
void identify_rocm(const Device& device, const EngineInfo& info, const Inventory& host,
                   DeviceIdentity& identity) {
  const size_t index = backend::index_of_device(device.name);
  const RocmInstall* rocm = loaded_rocm(info, host);
  const bool told = rocm != nullptr && rocm->devices && index < rocm->devices->size();
  const auto said = told ? GfxTarget::parse((*rocm->devices)[index].target) : std::nullopt;
  const std::vector<AmdGpu> visible = visible_gpus(host.gpus, info.variables);
  if (!visible.empty() && visible.front().display) {
    const auto gpu = std::ranges::find(visible, trim(device.description),
                                       [](const AmdGpu& each) { return each.display->adapter; });
    identity.gpu = gpu != visible.end() ? gpu_name(*gpu) : identity.gpu;
    identity.gfx = said ? said->processor
                        : processor_of_device(device.description, gpu != visible.end() ? gpu->pci_id : "");
  } else if (index < visible.size() && !visible[index].target.processor.empty()) {
    const AmdGpu& gpu = visible[index];
    const std::optional<GfxOverride> forced = override_for(gpu, info.variables);
    identity.gpu = gpu_name(gpu);
    if (!said || said->processor == (forced ? forced->processor : gpu.target.processor)) {
      identity.gfx = gpu.target.processor;
    }
  } else if (said && std::ranges::none_of(info.variables, [](const auto& variable) {
               return variable.first.starts_with(override_variable);
             })) {
    identity.gfx = said->processor;
  }
}

bool has_loaded(const EngineInfo& info, std::string_view library) {
  return std::ranges::any_of(info.libraries, [&](const std::string& path) {
    return contains(fs::path(path).filename().string(), library);
  });
}

// A stand-in for the HIP runtime, or an emulator below it, can claim any GPU. The operating system's own list
// can't.
DeviceKind kind_of_rocm_device(const EngineInfo& info, const Inventory& host) {
  const bool is_wsl = fs::exists("/dev/dxg");
  if (host.gpus.known.empty() && !is_wsl) {
    return host.gpus.complete ? DeviceKind::emulated : DeviceKind::unknown;
  }
  // On Linux, the HIP runtime reaches a GPU only through the HSA runtime.
  const bool bypasses_hsa =
      has_loaded(info, "libamdhip64.so") && !has_loaded(info, "libhsa-runtime") && !info.libraries_sampled;
  return bypasses_hsa ? DeviceKind::emulated : DeviceKind::hardware;
}

bool shows_emulator(const EngineInfo& info) {
  // The first is AMD's emulator. With the second, libhsakmt talks to a model of a GPU in place of the kernel.
  return has_loaded(info, "rocjitsu") || info.variables.contains("HSA_MODEL_TOPOLOGY");
}

DeviceKind kind_of(const Device& device, const EngineInfo& info, const Inventory& host, bool is_emulated) {
  const std::string backend = backend::of_device(device.name);
  const VulkanDevice* vulkan =
      backend == backend::vulkan ? vulkan_device_behind(device, info, host) : nullptr;
  if (backend == backend::cpu || is_software_device(device.description) ||
      (vulkan != nullptr && vulkan->kind == "cpu")) {
    return DeviceKind::software;
  }
  if (is_emulated || is_machine_pretended() || shows_emulator(info)) {
    return DeviceKind::emulated;
  }
  if (!info.capabilities.can_be_started) {
    return DeviceKind::unknown;
  }
  if (backend == backend::rocm) {
    return kind_of_rocm_device(info, host);
  }
  const bool is_real = vulkan != nullptr || (backend == backend::cuda &&
                                             (has_loaded(info, "libcuda.so") || has_loaded(info, "nvcuda")));
  return is_real ? DeviceKind::hardware : DeviceKind::unknown;
}

}  // namespace

DeviceRecord record_of(const Device& device, const EngineInfo& info, const Inventory& host,
                       bool is_emulated) {
  const DeviceIdentity identity = identify(device, info, host);
  return {device.name,  device.description, kind_of(device, info, host, is_emulated),
          identity.gfx, identity.driver,    identity.driver_version};
}

std::string gpu_name(const AmdGpu& gpu) {
  return fmt::format("node{}", gpu.node);
}

DeviceIdentity identify(const Device& device, const EngineInfo& info, const Inventory& host) {
  const std::string backend = backend::of_device(device.name);
  if (backend == backend::cpu) {
    return {};
  }
  DeviceIdentity identity{fmt::format("{}-{}", slug(device.description), rank_among_equals(device, info))};
  if (backend == backend::rocm) {
    identify_rocm(device, info, host, identity);
  } else if (const VulkanDevice* behind = vulkan_device_behind(device, info, host);
             behind != nullptr && backend == backend::vulkan) {
    identify_vulkan(*behind, host, identity);
  }
  if (is_software_device(device.description)) {
    identity.gpu = software_gpu;
    identity.gfx.clear();
  }
  return identity;
}

std::optional<fs::path> loaded_hip_runtime(const EngineInfo& info) {
  const auto runtime = std::ranges::find(info.libraries, "amdhip64", [](const std::string& library) {
    return library_stem(fs::path(library).filename().string());
  });
  return runtime != info.libraries.end() ? std::optional<fs::path>(*runtime) : std::nullopt;
}

const RocmInstall* loaded_rocm(const EngineInfo& info, const Inventory& host) {
  const auto install = std::ranges::find(host.rocm, loaded_hip_runtime(info), &RocmInstall::runtime);
  return install != host.rocm.end() ? &*install : nullptr;
}

std::string version_of(const RocmInstall& install) {
  std::string named;
  RE2::PartialMatch(install.runtime.filename().string(), R"(\.so\.(\d+(?:\.\d+)+))", &named);
  return install.version.value_or(install.runtime_version.empty() ? named : install.runtime_version);
}

}  // namespace gfxcheck
