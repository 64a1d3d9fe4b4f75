// gfxcheck-engine survey BACKEND
// gfxcheck-engine serve DEVICE [MODEL MICRO_BATCH SEQUENCES CACHE_TYPE LENGTH]

#include "engine/builtin/hip/hip_driver.hpp"
#include "engine/builtin/vulkan/vulkan_driver.hpp"
#include "engine/builtin/worker/service.hpp"
#include "engine/builtin/worker/statuses.hpp"
#include "engine/child/protocol.hpp"
#include "engine/engine.hpp"
#include "host/backend.hpp"
#include "support/shared_library.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace gfxcheck::worker {
namespace {

// Drivers crash and hang while they unload, which tells nothing.
[[noreturn]] void leave(int status, std::string_view reason) {
  fmt::print(stderr, "{}\n", reason);
  exit_at_once(status);
}

std::unique_ptr<GpuDriver> load_driver(const std::string& backend) {
  const fs::path kernels = install_root() / GFXCHECK_KERNEL_DIR;
  if (backend == "ROCm") {
    const std::optional<std::string> runtime = environment_variable(hip_runtime_variable);
    if (!runtime || runtime->empty()) {
      throw SharedLibrary::Missing("there is no HIP runtime, libamdhip64 or amdhip64, in " +
                                   environment_variable("ROCM_PATH").value_or("the usual places"));
    }
    return load_hip(*runtime, kernels);
  }
  return backend == "CUDA" ? load_cuda(kernels) : load_vulkan(kernels);
}

std::string survey(const std::string& backend, std::unique_ptr<GpuDriver>& driver) {
  try {
    driver = load_driver(backend);
  } catch (const SharedLibrary::Missing& error) {
    return fmt::format("missing\t{}\n", printable(error.what()));
  }
  std::string lines;
  int index = 0;
  for (const GpuDescription& device : driver->devices()) {
    const std::string name = backend + std::to_string(index++);
    lines += fmt::format("device\t{}\t{}\t{}\t{}\t{}\n", name, device.integrated ? "integrated" : "other",
                         device.free_bytes, printable(device.description), printable(device.obstacle));
    if (!device.blind_spot.empty()) {
      lines += fmt::format("blind\t{}: {}\n", name, device.blind_spot);
    }
  }
  for (const std::string& library : loaded_libraries()) {
    lines += fmt::format("library\t{}\n", printable(fs::weakly_canonical(library).string()));
  }
  return lines;
}

std::unique_ptr<Gpu> open_device(const std::string& name, std::unique_ptr<GpuDriver>& driver) {
  driver = load_driver(backend::of_device(name));
  const size_t index = backend::index_of_device(name);
  const std::vector<GpuDescription> devices = driver->devices();
  if (index >= devices.size()) {
    leave(driver_failure_status, fmt::format("invalid device ordinal: {} is no longer there", name));
  }
  if (!devices[index].obstacle.empty()) {
    leave(unsupported_status, devices[index].obstacle);
  }
  fmt::print(stderr, "{} is {}\n", name, devices[index].description);
  return driver->open(index);
}

[[noreturn]] void run(const Words& words) {
  // Outside the try block, so that a failure destroys nothing that the device may still be using.
  std::unique_ptr<GpuDriver> driver;
  std::unique_ptr<Gpu> gpu;
  try {
    const ParentChannel channel(child::channel_variable);
    if (words.at(0) == "survey") {
      send_text(channel, survey(words.at(1), driver));
      exit_at_once(EXIT_SUCCESS);
    }
    gpu = words.at(1) == cpu_device ? nullptr : open_device(words[1], driver);
    Service service(channel, words[1], gpu.get());
    if (words.size() > 2) {
      const KvType cache = words.at(5) == name_of(KvType::q8_0) ? KvType::q8_0 : KvType::f16;
      service.load(words[2],
                   {.micro_batch = std::stoi(words[3]), .sequences = std::stoi(words[4]), .kv = cache},
                   std::stoi(words.at(6)));
    }
    service.serve();
  } catch (const Error& error) {
    leave(error.kind() == Error::Kind::bad_input ? bad_input_status : trouble_status, error.what());
  } catch (const std::exception& error) {
    leave(driver_failure_status, error.what());
  }
}

}  // namespace
}  // namespace gfxcheck::worker

int main(int count,
         char** arguments) {  // NOLINT(bugprone-exception-escape): only if printing an error fails.
  gfxcheck::worker::run(gfxcheck::start_program(count, arguments));
}
