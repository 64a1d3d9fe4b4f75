#include <climits>

#include "engine/builtin/cpu/cpu_backend.hpp"
#include "golden/reference.hpp"

namespace gfxcheck {
namespace {

// A pass uses each weight once for many tokens, so a large model need not stay in our memory.
constexpr uint64_t most_bytes_kept = uint64_t{64} << 20U;
constexpr size_t operations_between_releases = 8;

class BuiltinReference : public Reference {
public:
  BuiltinReference(const Gguf& model, Graph graph) : model_(model), graph_(std::move(graph)) {}

  Producer producer() const override { return {Producer::Kind::builtin, "the built-in float32 reference"}; }

  std::optional<Failure> evaluate(const std::vector<Stream>& streams, const RowHandler& on_row) override {
    narrowest_lead_ = run(streams, {}, on_row);
    return std::nullopt;
  }

  std::vector<NoisyRun> noisy_runs(const Coverage& coverage) override {
    std::vector<NoisyRun> runs;
    const auto add = [&](std::string_view track, const Arithmetic& arithmetic) {
      runs.push_back({std::string(track), [this, &coverage, arithmetic](const RowHandler& on_row) {
                        run(coverage.streams, arithmetic, on_row);
                        return std::nullopt;
                      }});
    };
    for (const KvType cache : coverage.caches) {
      add(name_of(cache), {.rounded_for = cache});
    }
    if (narrowest_lead_ < near_tie) {
      add(router_track, {.overturned_lead = near_tie});
    }
    return runs;
  }

  float unseen_error() const override { return 0; }

  Tokens generate(const Tokens& prompt, int count) override {
    CpuBackend backend(graph_);
    Tokens tokens;
    generate_greedily(backend, prompt, [&](Token token) {
      tokens.push_back(token);
      return std::ssize(tokens) < count;
    });
    return tokens;
  }

private:
  // Returns the narrowest lead in any router.
  float run(const std::vector<Stream>& streams, const Arithmetic& arithmetic,
            const RowHandler& on_row) const {
    CpuBackend backend(graph_, arithmetic);
    backend.after_operation = [this, count = size_t{0}]() mutable {
      if (++count % operations_between_releases == 0 && model_.size_in_bytes() > most_bytes_kept) {
        model_.release_pages();
      }
    };
    size_t row = 0;
    for (const Stream& stream : streams) {
      backend.decode(segments_of(stream, INT_MAX),
                     [&](int, int, std::span<const float> logits) { on_row(row++, logits); });
    }
    return backend.narrowest_router_lead();
  }

  const Gguf& model_;
  Graph graph_;
  float narrowest_lead_ = 0;
};

}  // namespace

std::variant<std::unique_ptr<Reference>, std::string> builtin_reference(const Gguf& model) {
  Graph graph = build_graph(model);
  if (!graph.obstacles.empty()) {
    return graph.obstacles.front();
  }
  return std::make_unique<BuiltinReference>(model, std::move(graph));
}

}  // namespace gfxcheck
