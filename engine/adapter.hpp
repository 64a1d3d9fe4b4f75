#pragma once

#include <functional>

#include "engine/engine.hpp"
#include "host/cache.hpp"
#include "support/text.hpp"

namespace gfxcheck {

// Where an engine comes from, as the user named it.
struct EngineSource {
  // What --engine takes: "builtin", a path, a URL or a product's name. For a running server, its address.
  std::string name;
  // Chooses among a product's copies of llama.cpp, such as "Vulkan". Empty for the product's own choice.
  std::string backend;

  struct HeldModel {
    const Gguf* gguf = nullptr;
    std::string sha256;
  };
  // Set only for a server that is already running: the model that it must hold.
  std::optional<HeldModel> held_model;
};

// Takes a sentence for the user to read.
using Notes = std::function<void(const std::string&)>;

// One kind of engine. To add a kind, write its adapter in a folder of its own, and list it in factory.cpp.
class Adapter {
public:
  virtual ~Adapter() = default;

  virtual bool is_for(const EngineSource& source) const = 0;
  virtual Capabilities capabilities() const = 0;
  // Refuses a source that holds no engine. The cache must outlive the engine.
  virtual std::unique_ptr<Engine> make(const EngineSource& source, const EngineOptions& options,
                                       const Cache& cache, const Notes& note) const = 0;

  // Refuses a source that holds no engine, and starts nothing.
  virtual void require(const EngineSource& /*source*/, const Cache& /*cache*/) const {}
  // Changes with any byte of the engine, and is the same wherever the engine lies. Empty if its bytes can't
  // be seen.
  virtual std::string digest(const EngineSource& /*source*/, const Cache& /*cache*/) const { return ""; }
  // The GPU back ends that its files show, such as "Vulkan". Empty if they don't tell.
  virtual Words backends(const EngineSource& /*source*/) const { return {}; }
};

}  // namespace gfxcheck
