#include "report/host_json.hpp"

#include "report/json_fields.hpp"

namespace gfxcheck {

// Null if it has no path.
template <>
struct JsonForm<VersionedFile> {
  static void list_fields(JsonFields fields, VersionedFile& file) {
    fields.optional("path", file.path);
    fields.optional("version", NullIfEmpty{file.version});
  }
  static Json write(VersionedFile file) {
    Json object;
    if (!file.path.empty()) {
      list_fields(JsonFields(object), file);
    }
    return object;
  }
  static void read(const ParsedJson& json, VersionedFile& file, const JsonLocation& location) {
    if (!json.is_null()) {
      list_fields({json, location}, file);
    }
  }
};

static void describe(JsonFields& fields, AmdGpu& gpu) {
  fields.optional("node", gpu.node);
  fields.optional("gfx", NullIfEmpty{gpu.target.processor});
  fields.optional("sramecc", gpu.target.sramecc);
  fields.optional("wave_size", gpu.wave_size);
  fields.optional("compute_units", gpu.compute_units);
  fields.optional("integrated", gpu.integrated);
  fields.optional("pci_id", gpu.pci_id);
  fields.optional("firmware", gpu.firmware);
  fields.optional("accessible", gpu.is_accessible);
  fields.optional("rocm_node", gpu.rocm_node);
}

static void describe(JsonFields& fields, DeviceFile& file) {
  fields.optional("path", file.path);
  fields.optional("access", Named{file.access, Access::unknown});
  fields.optional("group", NullIfEmpty{file.group});
}

static void describe(JsonFields& fields, HipDevice& device) {
  fields.optional("name", device.name);
  fields.optional("target", device.target);
}

static void describe(JsonFields& fields, RocmInstall& install) {
  fields.optional("runtime", install.runtime);
  fields.optional("version", install.version);
  fields.optional("runtime_version", NullIfEmpty{install.runtime_version});
  fields.optional("devices", install.devices);
  fields.optional("problem", NullIfEmpty{install.problem});
  fields.optional("rocblas_targets", install.rocblas_targets);
  fields.optional("bundled", install.is_bundled);
}

static void describe(JsonFields& fields, VulkanDevice& device) {
  fields.optional("name", device.name);
  fields.optional("kind", device.kind);
  fields.optional("pci_id", device.pci_id);
  fields.optional("api_version", device.api_version);
  fields.optional("driver", device.driver);
  fields.optional("driver_version", device.driver_version);
  fields.optional("subgroup_size", device.subgroup_size);
}

static void describe(JsonFields& fields, VulkanInventory& vulkan) {
  fields.optional("devices", vulkan.devices);
  fields.optional("problem", NullIfEmpty{vulkan.problem});
}

static void describe(JsonFields& fields, DisplayDriver& driver) {
  fields.optional("description", driver.adapter);
  fields.optional("version", NullIfEmpty{driver.version});
  fields.optional("release", NullIfEmpty{driver.release});
}

static void describe(JsonFields& fields, HipDll& dll) {
  fields.optional("loads", dll.loads);
  fields.optional("hidden", dll.hidden);
}

namespace {

// In JSON, the GPUs' display drivers stand with the other facts about Windows, in the GPUs' order.
struct WindowsFields {
  WindowsFacts facts;
  std::vector<DisplayDriver> display_drivers;
};

void describe(JsonFields& fields, WindowsFields& windows) {
  fields.optional("display_drivers", windows.display_drivers);
  fields.optional("hip_sdks", windows.facts.hip_sdks);
  fields.optional("hip_dlls", windows.facts.hip_dlls);
}

void describe_windows(JsonFields& fields, Inventory& host) {
  std::optional<WindowsFields> windows;
  if (host.windows) {
    windows = WindowsFields{*host.windows};
    for (const AmdGpu& gpu : host.gpus.known) {
      windows->display_drivers.push_back(gpu.display.value_or(DisplayDriver()));
    }
  }
  fields.optional("windows", windows);
  if (fields.is_reading() && windows) {
    host.windows = windows->facts;
    for (size_t index = 0; index < std::min(host.gpus.known.size(), windows->display_drivers.size());
         ++index) {
      host.gpus.known[index].display = windows->display_drivers[index];
    }
  }
}

}  // namespace

void describe(JsonFields& fields, Inventory& host) {
  fields.required("system", host.system);
  fields.required("kernel", host.kernel);
  fields.optional("amdgpu_loaded", host.amdgpu_loaded);
  fields.optional("amdgpu_version", host.amdgpu_version);
  fields.required("container", host.in_container);
  fields.required("gpus", host.gpus.known);
  fields.required("gpus_complete", host.gpus.complete);
  fields.required("device_files", host.device_files);
  fields.required("rocm", host.rocm);
  fields.required("vulkan", host.vulkan);
  fields.required("variables", host.variables);
  describe_windows(fields, host);
}

void describe_with_addresses(JsonFields& fields, Inventory& host) {
  fields.essential("host", host);
  for (AmdGpu& gpu : host.gpus.known) {
    fields.essential(fmt::format("pci_address {}", gpu.node), gpu.pci_address);
    fields.essential(fmt::format("render_file {}", gpu.node), gpu.render_file);
    fields.essential(fmt::format("uuid {}", gpu.node), gpu.uuid);
    fields.essential(fmt::format("xnack {}", gpu.node), gpu.target.xnack);
  }
  for (size_t index = 0; host.vulkan.devices && index < host.vulkan.devices->size(); ++index) {
    fields.essential(fmt::format("vulkan_address {}", index), (*host.vulkan.devices)[index].pci_address);
  }
}

}  // namespace gfxcheck
