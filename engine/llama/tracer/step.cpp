#include "step.hpp"

#include <algorithm>
#include <deque>
#include <thread>

#include "../tap/channel.hpp"

namespace gfxcheck::tracer {
namespace {

using tap::require;

// A gigabyte of floats.
constexpr size_t most_widened_bytes = size_t{1} << 30U;

struct ContextSettings {
  size_t bytes;
  void* memory;
  bool without_data;
};

void compute(Tensor& node) {
  static void* const cpu = require<void*(int, const char*)>("ggml_backend_init_by_type")(0, nullptr);
  static void* const graph = require<void*(void*)>("ggml_new_graph")(require<void*(ContextSettings)>(
      "ggml_init")({require<size_t()>("ggml_graph_overhead")(), nullptr, true}));
  static auto* const set_threads = require<void (*(void*, const char*))(void*, int)>(
      "ggml_backend_reg_get_proc_address")(require<void*(void*)>("ggml_backend_dev_backend_reg")(
                                               require<void*(void*)>("ggml_backend_get_device")(cpu)),
                                           "ggml_backend_set_n_threads");
  // Waking threads costs more than most nodes do.
  const double products = static_cast<double>(node.extents[0] * node.extents[1] * node.extents[2]) *
                          static_cast<double>(multiplies(node) ? node.sources[0]->extents[0] : 1);
  set_threads(cpu, products < 1e8 ? 1 : static_cast<int>(std::max(1U, std::thread::hardware_concurrency())));
  require<void(void*)>("ggml_graph_clear")(graph);
  require<void(void*, Tensor*)>("ggml_graph_add_node")(graph, &node);
  require<int(void*, void*)>("ggml_backend_graph_compute")(cpu, graph);
}

Tensor on_host(Tensor tensor, const std::byte* data) {
  tensor.buffer = tensor.extra = tensor.viewed = nullptr;
  tensor.view_offset = 0;
  tensor.data = const_cast<std::byte*>(data);
  return tensor;
}

const std::byte* data_in(const Step::Results& results, Tensor* tensor) {
  const Tensor* origin = origin_of(tensor);
  return results.at(origin).data() + (tensor->data - origin->data);
}

// Against weights that are not floats, the CPU rounds its activations more than a GPU does.
bool may_widen(const Tensor& node, size_t source) {
  const Tensor& tensor = *node.sources[source];
  const auto [columns, rows, planes, volumes] = tensor.extents;
  if (tensor.type == float_type || sizeof(float) * columns * rows * planes * volumes > most_widened_bytes) {
    return false;
  }
  if (operation_of(node) == "FLASH_ATTN_EXT") {
    // The CPU learnt to attend over floats when it learnt this.
    return (source == 1 || source == 2) && tap::find<void()>("ggml_set_rows") != nullptr;
  }
  return multiplies(node) && source == 0;
}

Tensor widened(const Tensor& tensor, std::vector<float>& storage) {
  storage = to_floats(tensor, tensor.data);
  Tensor floats = on_host(tensor, reinterpret_cast<const std::byte*>(storage.data()));
  floats.type = float_type;
  floats.strides[0] = sizeof(float);
  for (size_t axis = 1; axis < floats.strides.size(); ++axis) {
    floats.strides[axis] = floats.strides[axis - 1] * floats.extents[axis - 1];
  }
  return floats;
}

}  // namespace

bool Step::holds(const Tensor* node) const {
  return std::ranges::count(nodes_, node) != 0;
}

void Step::add(Tensor* node) {
  for (Tensor* source : node->sources) {
    if (source != nullptr && !holds(origin_of(source)) && !inputs_.contains(source)) {
      inputs_[source] = download(*source);
    }
  }
  if (node->viewed != nullptr) {
    overwritten_[node] = download(*node);
  }
  nodes_.push_back(node);
}

Step::Results Step::compute_on_cpu(Arithmetic arithmetic) const {
  Results results = overwritten_;
  for (const Tensor* node : nodes_) {
    results[node].resize(require<size_t(const Tensor*)>("ggml_nbytes")(node));
    Tensor copy = on_host(*node, results[node].data());
    std::deque<Tensor> sources;
    std::deque<std::vector<float>> floats;
    for (size_t index = 0; index < copy.sources.size(); ++index) {
      if (Tensor* source = node->sources[index]) {
        const auto given = inputs_.find(source);
        const Tensor read =
            on_host(*source, given != inputs_.end() ? given->second.data() : data_in(results, source));
        const bool widens = arithmetic == Arithmetic::float32 && may_widen(*node, index);
        copy.sources[index] = &sources.emplace_back(widens ? widened(read, floats.emplace_back()) : read);
      }
    }
    compute(copy);
  }
  return results;
}

std::vector<float> Step::values_in(const Results& results, Tensor* tensor) {
  return to_floats(*tensor, data_in(results, tensor));
}

std::vector<float> Step::earlier_values(Tensor* tensor) const {
  return overwritten_.contains(origin_of(tensor)) ? values_in(overwritten_, tensor) : std::vector<float>();
}

}  // namespace gfxcheck::tracer
