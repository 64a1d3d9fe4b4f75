#include "matrix/cell_identity.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "host/backend.hpp"
#include "validation/engine_machine.hpp"
#include "validation/identity.hpp"

namespace gfxcheck {
namespace {

bool is_of_target(const Cell& cell, const DeviceIdentity& identity) {
  return cell.is_software() ? identity.gpu == software_gpu || identity.gpu.empty()
                            : identity.gfx == cell.target->name;
}

// 25.1 is in "Mesa 25.1.3", and not in "Mesa 25.10" or "25.2 (LLVM 25.1)".
bool says_version(const std::string& text, const std::string& version) {
  return RE2::PartialMatch(text, fmt::format(R"(^\D*{}(?:\D|$))", RE2::QuoteMeta(version)));
}

bool has_loaded_driver(const fs::path& named, const EngineInfo& info) {
  return std::ranges::any_of(info.libraries, [&](const fs::path& library) {
    return named.has_parent_path() ? library == named
                                   : library.filename().string().starts_with(named.string());
  });
}

void disprove_driver(const RuntimeEntry& driver, const DeviceIdentity& identity, const EngineInfo& info,
                     const RuntimePaths& paths, Words& reasons) {
  if (identity.driver.empty()) {
    reasons.emplace_back("The Vulkan loader does not list that device, so its driver is not known.");
  } else if (!driver.version.empty() && !says_version(identity.driver_version, driver.version)) {
    reasons.push_back(fmt::format("The driver is {} {}, not {}.", identity.driver, identity.driver_version,
                                  driver.version));
  }
  // If not all its libraries were seen, the loader's list, made with that manifest alone, is the proof.
  if (!driver.path.empty() && !info.libraries.empty() && !info.libraries_sampled &&
      !has_loaded_driver(paths.driver_library, info)) {
    reasons.push_back(
        fmt::format("The engine did not load the library that {} names.", driver.path.string()));
  }
}

void disprove_rocm(const RuntimeEntry& wanted, const EngineInfo& engine, const Inventory& host,
                   const RuntimePaths& paths, Words& reasons) {
  const RocmInstall* loaded = loaded_rocm(engine, host);
  if (loaded == nullptr) {
    reasons.emplace_back("Nothing shows which HIP runtime the engine loaded.");
    return;
  }
  if (!wanted.path.empty() && !loaded->runtime.string().starts_with((paths.rocm / "").string())) {
    reasons.push_back(fmt::format("The engine loaded {}, which is not in {}.", loaded->runtime.string(),
                                  wanted.path.string()));
  }
  // The runtime's third number is a build's, not ROCm's.
  const std::optional<Version> two_numbers = Version::find_in(wanted.version);
  const std::string version = loaded->version || !two_numbers ? wanted.version : two_numbers->text();
  if (!version.empty() && !says_version(version_of(*loaded), version)) {
    reasons.push_back(
        fmt::format("The ROCm that loaded is {}, not {}.", version_of(*loaded), wanted.version));
  }
}

}  // namespace

Words devices_for(const Cell& cell, const std::string& gpu, const EngineInfo& engine, const Inventory& host) {
  if (Words named = cell.merged().devices; !named.empty()) {
    return named;
  }
  const auto merit = [&](const Device& device) {
    const DeviceIdentity identity = identify(device, engine, host);
    return std::tuple(is_of_target(cell, identity), identity.gpu == gpu, identity.gpu != software_gpu);
  };
  std::vector<Device> offered = engine.devices;
  std::erase_if(offered, [&](const Device& device) {
    return !cell.backend.empty() && backend::of_device(device.name) != cell.backend;
  });
  if (offered.empty()) {
    return cell.backend.empty() ? Words() : Words{cell.backend + "0"};
  }
  return {std::ranges::max(offered, {}, merit).name};
}

Words disprove_identity(const Cell& cell, CheckSetup& setup) {
  const EngineInfo& engine = setup.engine().info();
  const Inventory& host = setup.start().host;
  const std::vector<Device> devices = setup.devices();
  const RuntimePaths paths = find_runtime_paths(setup.options(), setup.start().runtime);
  Words reasons;
  for (const Device& device : devices) {
    const DeviceIdentity identity = identify(device, engine, host);
    if (!is_of_target(cell, identity)) {
      reasons.push_back(fmt::format("{} ({}) is {} {}.", device.name, device.description,
                                    identity.gfx.empty() ? "not shown to be" : identity.gfx + ", not",
                                    cell.target->name));
    }
    if (cell.driver != nullptr) {
      disprove_driver(*cell.driver, identity, engine, paths, reasons);
    }
  }
  // With no device and no runtime, that is the engine's fault and no mix-up.
  if (cell.rocm != nullptr && (!devices.empty() || loaded_hip_runtime(engine))) {
    disprove_rocm(*cell.rocm, engine, host, paths, reasons);
  }
  return reasons;
}

}  // namespace gfxcheck
