#include "engine/child/engine_process.hpp"

#include <algorithm>

#include "host/runtime.hpp"
#include "support/text.hpp"

namespace gfxcheck::child {
namespace {

constexpr size_t log_limit = size_t{512} << 10U;

// NVIDIA's driver gives each running process a cache file of its own, NAME0, NAME1 and so on, and reads only
// that one. So processes that run side by side would compile again what another has compiled.
void share_shader_caches(Environment& environment) {
  constexpr int shared_files = 64;
  Words files;
  for (int index = 0; index < shared_files; ++index) {
    files.push_back(fmt::format("gfxcheck{}", index));
  }
  environment.emplace("__GL_SHADER_DISK_CACHE_APP_NAME", "gfxcheck");
  environment.emplace("__GL_SHADER_DISK_CACHE_READ_ONLY_APP_NAME", join(files, ";"));
}

Command prepared(Command command, const fs::path& log) {
  command.log = log;
  share_shader_caches(command.environment);
  return command;
}

}  // namespace

EngineProcess::EngineProcess(Command command, Timeout timeout)
    : process_(prepared(std::move(command), folder_.path() / "log"), timeout) {}

std::string EngineProcess::log() const {
  return replace_all(read_tail(folder_.path() / "log", log_limit), "\r\n", "\n");
}

Failure EngineProcess::failure() const {
  if (const std::optional<Exit> exit = process_.exit()) {
    // Windows tells of a missing DLL by the status alone.
    return {Failure::Kind::crashed, exit->describe(),
            log() + (exit->kind == Exit::Kind::exception ? "It " + exit->describe() + ".\n" : "")};
  }
  return {Failure::Kind::timed_out,
          fmt::format("gave no answer for {}", human_seconds(process_.silent_seconds())), log()};
}

Timeout timeout_for(const Launch& launch, const EngineInfo& info, double seconds) {
  const auto device = std::ranges::find(info.devices, launch.devices.front(), &Device::name);
  const bool computes_on_cpu = device == info.devices.end() || is_software_device(device->description) ||
                               launch.settings.cpu_may_help ||
                               launch.settings.placement == Placement::partial_offload;
  // Loading and one batch both take longer with each gigabyte.
  const double gigabytes =
      launch.model != nullptr ? static_cast<double>(launch.model->size_in_bytes()) / 1e9 : 0;
  return {seconds * (1 + gigabytes / 2),
          computes_on_cpu ? Timeout::Work::uses_processor : Timeout::Work::touches_memory};
}

}  // namespace gfxcheck::child
