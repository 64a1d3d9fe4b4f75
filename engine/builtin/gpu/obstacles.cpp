#include "engine/builtin/gpu/obstacles.hpp"

#include <algorithm>

#include "engine/builtin/gpu/device_weights.hpp"

namespace gfxcheck {
namespace {

template <class T, class... Choices>
constexpr bool is_one_of = (std::is_same_v<T, Choices> || ...);

// An operation that is not named in this file has no kernel.
template <class Other>
bool has_kernel(const Other& /*operation*/) {
  return is_one_of<Other, op::Embed, op::MatMul, op::Slice, op::Rope, op::Mix, op::Add, op::SoftCap>;
}

bool has_kernel(const op::RmsNorm& norm) {
  return norm.weight != nullptr && norm.weight->value_count() == norm.size;
}

bool has_kernel(const op::Attention& attention) {
  return attention.value_size == attention.head_size && !attention.shares_cache && !attention.is_sparse;
}

bool has_kernel(const op::ShortConvolution& convolution) {
  return convolution.taps->columns() == kernels::convolution_taps && convolution.bias == nullptr &&
         convolution.ends_in_silu && convolution.dilation == 1;
}

bool has_kernel(const op::GatedDeltaNet& net) {
  return net.head_size <= kernels::largest_head;
}

bool has_kernel(const op::Glu& glu) {
  return glu.activation != Activation::reglu && glu.limit <= 0;
}

bool has_kernel(const op::Gate& gate) {
  return gate.function != op::Gate::Function::identity;
}

bool has_kernel(const op::Route& route) {
  return route.scoring == op::Route::Scoring::softmax && route.normalises && route.scale == 1 &&
         route.picking_biases == nullptr && route.groups == 1;
}

bool has_kernel(const op::ExpertMatMul& matmul) {
  return matmul.scales == nullptr;
}

bool has_kernel(const op::KeepOutputs& keep) {
  return keep.values == Slot::residual;
}

}  // namespace

std::optional<std::string> gpu_obstacle(const Graph& graph) {
  if (!graph.obstacles.empty()) {
    return graph.obstacles.front();
  }
  if (graph.vision) {
    return "GPU kernels for a vision encoder";
  }
  for (const Operation& operation : graph.operations) {
    if (!std::visit([](const auto& typed) { return has_kernel(typed); }, operation)) {
      return fmt::format("GPU kernels for the architecture {}", graph.architecture);
    }
    if (const Tensor* matrix = matrix_of(operation)) {
      if (std::ranges::count(all_kernels(), Kernel{KernelName::matvec, matrix->format->id}) == 0) {
        return fmt::format("GPU kernels for the weight format {}", matrix->format->name);
      }
      if (matrix->data.size() > largest_buffer) {
        return fmt::format("GPU kernels for a tensor as large as {}", matrix->name);
      }
    }
    const auto* attention = std::get_if<op::Attention>(&operation);
    if (attention != nullptr &&
        (attention->head_size % 8 != 0 || attention->head_size > kernels::largest_head)) {
      return fmt::format("GPU kernels for heads of size {}", attention->head_size);
    }
  }
  return std::nullopt;
}

}  // namespace gfxcheck
