#pragma once

#include "engine/adapter.hpp"

namespace gfxcheck {

// The only way to an engine from outside engine/.

// The name of gfxcheck's own engine, which is the default.
inline constexpr const char* builtin_engine_name = "builtin";

const Adapter& adapter_for(const EngineSource& source);

// Puts an adapter before the others, for a program that brings an engine of its own. It must outlive all use.
void add_adapter(const Adapter& adapter);

std::unique_ptr<Engine> make_engine(const EngineSource& source, const EngineOptions& options,
                                    const Cache& cache, const Notes& note = {});

// These take what --engine takes, and ask its adapter.
Capabilities capabilities_of(const std::string& name);
void require_engine(const std::string& name, const Cache& cache);
std::string digest_of_engine(const std::string& name, const Cache& cache);
Words backends_of_engine(const std::string& name);

// The projector that the user's engine flags name. Empty if they name none.
std::string projector_in(const Words& flags);
// Those of them that change a model's right answer, and the files that those name.
Words adjustments_in(const Words& flags);
std::vector<fs::path> files_of_adjustments(const Words& adjustments);

// The engine that runs beside another one, to tell a build's faults from a driver's. It gets the same
// environment, and no flags.
std::unique_ptr<Engine> make_control(const EngineOptions& options);

// The control's devices that are the other engine's `device`. The one with the same name or back end comes
// first.
std::vector<Device> devices_like(const Device& device, const EngineInfo& control);

}  // namespace gfxcheck
