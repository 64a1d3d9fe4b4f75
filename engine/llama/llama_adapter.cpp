#include "engine/llama/llama_adapter.hpp"

#include "engine/llama/build_choice.hpp"
#include "engine/llama/build_digest.hpp"
#include "engine/llama/llama_engine.hpp"
#include "host/packages.hpp"

namespace gfxcheck::llama {
namespace {

class LlamaAdapter : public Adapter {
public:
  bool is_for(const EngineSource& /*source*/) const override { return true; }
  Capabilities capabilities() const override { return llama_capabilities; }

  std::unique_ptr<Engine> make(const EngineSource& source, const EngineOptions& options, const Cache& cache,
                               const Notes& note) const override {
    // With the GPUs hidden, there is no reason to prefer one of a product's copies.
    return make_llama_engine(options.hides_gpus
                                 ? find_build(source.name, cache)
                                 : choose_build(source.name, cache, options, source.backend, note),
                             options);
  }

  void require(const EngineSource& source, const Cache& cache) const override {
    find_build(source.name, cache);
  }
  std::string digest(const EngineSource& source, const Cache& cache) const override {
    return build_digest(source.name, cache);
  }
  Words backends(const EngineSource& source) const override {
    return backends_in(Source::parse(source.name).place);
  }
};

}  // namespace

const Adapter& adapter() {
  static const LlamaAdapter llama_adapter;
  return llama_adapter;
}

}  // namespace gfxcheck::llama
