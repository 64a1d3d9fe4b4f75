#include "engine/factory.hpp"

#include <algorithm>

#include "engine/builtin/builtin_engine.hpp"
#include "engine/llama/llama_adapter.hpp"
#include "engine/llama/user_flags.hpp"
#include "engine/server/server_engine.hpp"

namespace gfxcheck {
namespace {

// The first adapter that is for a source gets it. llama.cpp's takes any source, so it comes last.
std::vector<const Adapter*>& adapters() {
  static std::vector<const Adapter*> all{&server::adapter(), &builtin_adapter(), &llama::adapter()};
  return all;
}

}  // namespace

const Adapter& adapter_for(const EngineSource& source) {
  return **std::ranges::find_if(adapters(), [&](const Adapter* adapter) { return adapter->is_for(source); });
}

void add_adapter(const Adapter& adapter) {
  adapters().insert(adapters().begin(), &adapter);
}

std::unique_ptr<Engine> make_engine(const EngineSource& source, const EngineOptions& options,
                                    const Cache& cache, const Notes& note) {
  return adapter_for(source).make(source, options, cache, note ? note : [](const std::string&) {});
}

Capabilities capabilities_of(const std::string& name) {
  return adapter_for({name}).capabilities();
}

void require_engine(const std::string& name, const Cache& cache) {
  adapter_for({name}).require({name}, cache);
}

std::string digest_of_engine(const std::string& name, const Cache& cache) {
  return adapter_for({name}).digest({name}, cache);
}

Words backends_of_engine(const std::string& name) {
  return adapter_for({name}).backends({name});
}

std::string projector_in(const Words& flags) {
  return llama::UserFlags(flags).projector();
}

Words adjustments_in(const Words& flags) {
  return llama::UserFlags(flags).adjustments();
}

std::vector<fs::path> files_of_adjustments(const Words& adjustments) {
  return llama::files_named_in(adjustments);
}

std::unique_ptr<Engine> make_control(const EngineOptions& options) {
  return make_builtin_engine({.environment = options.environment,
                              .timeout_seconds = options.timeout_seconds,
                              .wrapper = options.wrapper});
}

std::vector<Device> devices_like(const Device& device, const EngineInfo& control) {
  std::vector<Device> alike = control.devices;
  std::erase_if(alike, [&](const Device& each) { return each.description != device.description; });
  std::ranges::stable_partition(alike, [&](const Device& each) { return each.name[0] == device.name[0]; });
  std::ranges::stable_partition(alike, [&](const Device& each) { return each.name == device.name; });
  return alike;
}

}  // namespace gfxcheck
