#include "model/architecture.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "model/projectors.hpp"

namespace gfxcheck {
namespace {

class FileTensors : public TensorSource {
public:
  explicit FileTensors(const Gguf& model) : model_(model) {}

  bool has(const std::string& name) const override { return model_.find_tensor(name) != nullptr; }

  std::variant<const Tensor*, std::string> take(const std::string& name, const Shape& shape,
                                                const Draw& /*draw*/) override {
    const Tensor* tensor = model_.find_tensor(name);
    if (tensor == nullptr) {
      return fmt::format("a model without the tensor {}", name);
    }
    used_.insert(tensor->name);
    if (tensor->shape != shape) {
      return fmt::format("this shape of {}", name);
    }
    if (tensor->format == nullptr) {
      return fmt::format("the weight format of {}", name);
    }
    return tensor;
  }

  void ignore(const std::string& prefix) override {
    const auto& tensors = model_.tensors();
    for (auto at = tensors.lower_bound(prefix); at != tensors.end() && at->first.starts_with(prefix); ++at) {
      used_.insert(at->first);
    }
  }

  void reject_unused(std::vector<std::string>& obstacles) const {
    for (const auto& [name, tensor] : model_.tensors()) {
      if (!used_.contains(name)) {
        obstacles.push_back(fmt::format("the tensor {}", name));
      }
    }
  }

private:
  const Gguf& model_;
  std::set<std::string_view> used_;
};

}  // namespace

Graph build_graph(const Metadata& metadata, size_t vocabulary, TensorSource& tensors) {
#define GFXCHECK_CALL(file) architectures::file(),
  const std::array known{GFXCHECK_ARCHITECTURES(GFXCHECK_CALL)};
#undef GFXCHECK_CALL
  const std::string name(metadata.text("general.architecture").value_or(""));
  const auto* architecture = std::ranges::find(known, name, &Architecture::name);
  if (architecture == known.end()) {
    return {.obstacles = {fmt::format("the architecture {}", name)}};
  }
  GraphBuilder builder(name, metadata, vocabulary, tensors);
  architecture->build(builder);
  return std::move(builder).finish();
}

Graph build_graph(const Gguf& model) {
  FileTensors tensors(model);
  Graph graph = build_graph(model.metadata(), model.vocabulary_size(), tensors);
  tensors.reject_unused(graph.obstacles);
  if (!model.adjustments().empty()) {
    graph.obstacles.push_back("the flag " + model.adjustments().front());
  }
  if (const Gguf* projector = model.projector(); projector != nullptr && graph.obstacles.empty()) {
    FileTensors vision_tensors(*projector);
    graph.vision = std::make_shared<VisionEncoder>(
        build_vision_encoder(projector->metadata(), model.metadata(), vision_tensors));
    graph.obstacles = graph.vision->graph.obstacles;
    vision_tensors.reject_unused(graph.obstacles);
  }
  return graph;
}

}  // namespace gfxcheck
