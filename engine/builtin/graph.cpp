#include "engine/builtin/graph.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "engine/builtin/hyperparameters.hpp"

namespace gfxcheck {
namespace {

// YaRN keeps the pairs that turn often within the original context, and slows the rest.
double yarn_kept_share(const RopeScaling& scaling, double base, size_t rotated_size, size_t pair) {
  const auto size = static_cast<double>(rotated_size);
  const auto pair_that_turns = [&](double turns) {
    return size * std::log(scaling.original_context / (turns * 2 * std::numbers::pi)) / (2 * std::log(base));
  };
  const double low = std::max(0.0, std::floor(pair_that_turns(scaling.fast_turns)));
  const double high = std::min(size - 1, std::ceil(pair_that_turns(scaling.slow_turns)));
  return 1 - std::clamp((static_cast<double>(pair) - low) / std::max(0.001, high - low), 0.0, 1.0);
}

class GraphBuilder {
public:
  GraphBuilder(const Gguf& model, const Architecture& architecture)
      : model_(model),
        architecture_(architecture),
        sizes_(read_hyperparameters(model, architecture, graph_.obstacles)) {}

  Graph build() && {
    if (graph_.obstacles.empty()) {
      add_model();
      for (const auto& [name, tensor] : model_.tensors()) {
        if (!used_.contains(name)) {
          graph_.obstacles.push_back(fmt::format("the tensor {}", name));
        }
      }
    }
    return std::move(graph_);
  }

private:
  void add_model() {
    graph_.layers = sizes_.layers;
    const Shape table_shape{sizes_.width, sizes_.vocabulary, 1, 1};
    const Tensor* table = required("token_embd.weight", table_shape);
    if (const Tensor* divisors = optional("rope_freqs.weight", {sizes_.rotated_size / 2, 1, 1, 1})) {
      rope_divisors_ = divisors->decode();
    }
    const float scale = architecture_.scales_embeddings ? std::sqrt(static_cast<float>(sizes_.width)) : 1;
    add(op::Embed{table, scale, Slot::residual});
    for (size_t layer = 0; layer < sizes_.layers; ++layer) {
      prefix_ = fmt::format("blk.{}.", layer);
      add_attention(layer);
      join_residual("post_attention_norm");
      if (layer + 1 == sizes_.layers) {
        add(op::KeepOutputs{Slot::residual});
      }
      add_norm(architecture_.feed_forward_norm, Slot::residual, sizes_.width, Slot::normed);
      if (sizes_.experts != 0) {
        add_experts();
      } else {
        add_feed_forward();
      }
      join_residual("post_ffw_norm");
    }
    prefix_.clear();
    add_norm("output_norm", Slot::residual, sizes_.width, Slot::normed);
    const Tensor* output = optional("output.weight", table_shape);
    add(op::MatMul{Slot::normed, output != nullptr ? output : table, nullptr, Slot::logits});
    if (sizes_.logit_cap != 0) {
      add(op::SoftCap{Slot::logits, sizes_.logit_cap});
    }
  }

  void add_attention(size_t layer) {
    const size_t period = architecture_.full_attention_period;
    const bool windowed = sizes_.window != 0 && (layer + 1) % period != 0;
    const size_t query_width = sizes_.heads * sizes_.head_size;
    const size_t key_width = sizes_.kv_heads * sizes_.head_size;
    const bool biased = architecture_.query_key_value_biases;
    add_norm("attn_norm", Slot::residual, sizes_.width, Slot::normed);
    add_matmul("attn_q", Slot::normed, {sizes_.width, query_width, 1, 1}, biased, Slot::query);
    add_matmul("attn_k", Slot::normed, {sizes_.width, key_width, 1, 1}, biased, Slot::key);
    add_matmul("attn_v", Slot::normed, {sizes_.width, key_width, 1, 1}, biased, Slot::value);
    if (architecture_.head_norms) {
      add_norm("attn_q_norm", Slot::query, sizes_.head_size, Slot::query);
      add_norm("attn_k_norm", Slot::key, sizes_.head_size, Slot::key);
    }
    const bool unscaled = windowed && architecture_.windowed_rope_base != 0;
    for (const Slot slot : {Slot::query, Slot::key}) {
      add_rope(slot, windowed ? sizes_.windowed_rope_base : sizes_.rope_base,
               unscaled ? RopeScaling{} : sizes_.rope_scaling);
    }
    const bool by_width = std::cmp_equal(sizes_.layers, architecture_.layers_with_width_scaled_queries);
    const size_t scale_size = by_width ? sizes_.width / sizes_.heads : sizes_.head_size;
    add(op::Attention{.layer = layer,
                      .heads = sizes_.heads,
                      .kv_heads = sizes_.kv_heads,
                      .head_size = sizes_.head_size,
                      .scale = 1 / std::sqrt(static_cast<float>(scale_size)),
                      .window = windowed ? sizes_.window : 0,
                      .sinks = architecture_.attention_sinks
                                   ? required("attn_sinks.weight", {sizes_.heads, 1, 1, 1})
                                   : nullptr,
                      .output = Slot::attended});
    add_matmul("attn_output", Slot::attended, {query_width, sizes_.width, 1, 1}, architecture_.other_biases,
               Slot::branch);
  }

  void add_rope(Slot slot, double base, const RopeScaling& scaling) {
    const bool yarn = scaling.kind == RopeScaling::Kind::yarn && scaling.factor > 1;
    op::Rope rope{slot,
                  sizes_.head_size,
                  architecture_.rope,
                  {},
                  static_cast<float>(yarn ? 1 + 0.1 * std::log(scaling.factor) : 1)};
    for (size_t pair = 0; pair < sizes_.rotated_size / 2; ++pair) {
      const double plain =
          std::pow(base, -2.0 * static_cast<double>(pair) / static_cast<double>(sizes_.rotated_size)) /
          (rope_divisors_.empty() ? 1 : rope_divisors_[pair]);
      const double kept = yarn ? yarn_kept_share(scaling, base, sizes_.rotated_size, pair) : 0;
      rope.frequencies.push_back(plain * (kept + (1 - kept) / scaling.factor));
    }
    add(std::move(rope));
  }

  void add_feed_forward() {
    const Shape widening{sizes_.width, sizes_.inner_width, 1, 1};
    add_matmul("ffn_gate", Slot::normed, widening, /*biased=*/false, Slot::gate);
    add_matmul("ffn_up", Slot::normed, widening, /*biased=*/false, Slot::up);
    add(op::Glu{architecture_.activation});
    add_matmul("ffn_down", Slot::gate, {sizes_.inner_width, sizes_.width, 1, 1}, /*biased=*/false,
               Slot::branch);
  }

  void add_experts() {
    const bool biased = architecture_.other_biases;
    const auto add_expert_matmul = [&](const std::string& name, Slot input, size_t from, size_t to,
                                       Slot output) {
      add(op::ExpertMatMul{input, required(name + ".weight", {from, to, sizes_.experts, 1}),
                           biased ? required(name + ".bias", {to, sizes_.experts, 1, 1}) : nullptr, output});
    };
    add_matmul("ffn_gate_inp", Slot::normed, {sizes_.width, sizes_.experts, 1, 1}, biased, Slot::router);
    add(op::Route{sizes_.active_experts});
    add_expert_matmul("ffn_gate_exps", Slot::normed, sizes_.width, sizes_.inner_width, Slot::gate);
    add_expert_matmul("ffn_up_exps", Slot::normed, sizes_.width, sizes_.inner_width, Slot::up);
    add(op::Glu{architecture_.activation});
    add_expert_matmul("ffn_down_exps", Slot::gate, sizes_.inner_width, sizes_.width, Slot::expert_outputs);
    add(op::Mix{Slot::branch});
  }

  void join_residual(std::string_view post_norm) {
    if (architecture_.post_norms) {
      add_norm(post_norm, Slot::branch, sizes_.width, Slot::branch);
    }
    add(op::Add{Slot::branch, Slot::residual});
  }

  void add_norm(std::string_view name, Slot input, size_t size, Slot output) {
    add(op::RmsNorm{input, required(fmt::format("{}.weight", name), {size, 1, 1, 1}), sizes_.norm_epsilon,
                    output});
  }

  void add_matmul(const std::string& name, Slot input, const Shape& shape, bool biased, Slot output) {
    add(op::MatMul{input, required(name + ".weight", shape),
                   biased ? required(name + ".bias", {shape[1], 1, 1, 1}) : nullptr, output});
  }

  void add(Operation operation) { graph_.operations.push_back(std::move(operation)); }

  const Tensor* required(const std::string& name, const Shape& shape) {
    if (model_.find_tensor(prefix_ + name) == nullptr) {
      graph_.obstacles.push_back(fmt::format("a model without the tensor {}{}", prefix_, name));
    }
    return optional(name, shape);
  }

  const Tensor* optional(const std::string& name, const Shape& shape) {
    const Tensor* tensor = model_.find_tensor(prefix_ + name);
    if (tensor == nullptr) {
      return nullptr;
    }
    used_.insert(tensor->name);
    if (tensor->shape != shape) {
      graph_.obstacles.push_back(fmt::format("this shape of {}", tensor->name));
    } else if (tensor->format == nullptr || tensor->format->decode == nullptr) {
      graph_.obstacles.push_back(
          fmt::format("the weight format {}",
                      tensor->format != nullptr ? tensor->format->name : fmt::format("of {}", tensor->name)));
    } else {
      return tensor;
    }
    return nullptr;
  }

  const Gguf& model_;
  const Architecture& architecture_;
  Graph graph_;
  Hyperparameters sizes_;
  std::string prefix_;
  std::vector<float> rope_divisors_;
  std::set<std::string_view> used_;
};

}  // namespace

Graph build_graph(const Gguf& model) {
  const Architecture* architecture = find_architecture(model.architecture());
  if (architecture == nullptr) {
    return {.obstacles = {fmt::format("the architecture {}", model.architecture())}};
  }
  return GraphBuilder(model, *architecture).build();
}

}  // namespace gfxcheck
