#include "validation/operation_choice.hpp"

#include <algorithm>
#include <cctype>

#include "model/graph.hpp"
#include "report/policy.hpp"

namespace gfxcheck {
namespace {

std::string upper_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return text;
}

// ggml writes q4_K, but q4_0 and iq4_xs.
std::string ggml_name_of(const Format& format) {
  const std::string name = lower_case(format.name);
  return name.ends_with("_k") ? name.substr(0, name.size() - 1) + "K" : name;
}

// What llama.cpp makes of each of our operations.
struct InGgml {
  std::set<std::string>& names;

  void add(std::string_view operations) const {
    for (const std::string& name : split(operations, " ")) {
      names.insert(name + " f32");
    }
  }
  void add(std::string_view operation, const Tensor* weights) const {
    names.insert(fmt::format("{} f32,{}", operation, ggml_name_of(*weights->format)));
  }

  void operator()(const op::Embed& embed) const { add(embed.scale != 1 ? "SCALE" : ""); }
  void operator()(const op::EmbedNgrams& /*embed*/) const {}
  void operator()(const op::EmbedPatches& /*embed*/) const { add("IM2COL"); }
  void operator()(const op::MergePatches& merge) const { add(merge.averages ? "POOL_2D" : ""); }
  void operator()(const op::LayerNorm& /*norm*/) const { add("NORM MUL"); }
  void operator()(const op::RmsNorm& /*norm*/) const { add("RMS_NORM MUL"); }
  void operator()(const op::MatMul& product) const { add("MUL_MAT", product.weight); }
  void operator()(const op::TransposedMatMul& product) const { add("MUL_MAT", product.weight); }
  void operator()(const op::HeadMatMul& product) const { add("MUL_MAT", product.weights); }
  void operator()(const op::Slice& /*slice*/) const {}
  void operator()(const op::Repeat& /*repeat*/) const { add("REPEAT"); }
  void operator()(const op::MeanOfRuns& /*mean*/) const { add("DSV4_HC_PRE DSV4_HC_POST"); }
  void operator()(const op::Agreement& /*agreement*/) const { add("ABS SGN SQRT SUM_ROWS"); }
  void operator()(const op::JoinHeads& /*join*/) const { add("CONCAT"); }
  void operator()(const op::Rope& /*rope*/) const { add("ROPE"); }
  void operator()(const op::SelectKeys& select) const {
    add("LIGHTNING_INDEXER TOP_K FILL");
    add(select.block_size > 1 ? "CUMSUM SUB" : "");
  }
  // What it becomes depends on the settings.
  void operator()(const op::Attention& /*attention*/) const {}
  void operator()(const op::ShortConvolution& convolution) const {
    add("SSM_CONV CONCAT CPY");
    add(convolution.ends_in_silu ? "SILU" : "");
  }
  void operator()(const op::GatedDeltaNet& /*net*/) const { add("GATED_DELTA_NET SIGMOID SOFTPLUS"); }
  void operator()(const op::SelectiveScan& /*scan*/) const { add("SSM_SCAN SWIGLU"); }
  void operator()(const op::LinearAttention& /*attention*/) const { add("EXP SILU CPY"); }
  void operator()(const op::Glu& glu) const {
    constexpr std::array by_activation{"SWIGLU", "GEGLU", "SWIGLU_OAI", "REGLU"};
    add(glu.limit > 0 ? "SWIGLU_CLAMP" : by_activation.at(static_cast<size_t>(glu.activation)));
  }
  void operator()(const op::Gate& gate) const {
    add(gate.function == op::Gate::Function::sigmoid ? "SIGMOID" : "");
  }
  void operator()(const op::Gelu& /*gelu*/) const { add("GELU"); }
  void operator()(const op::SquaredRelu& /*relu*/) const { add("RELU SQR"); }
  void operator()(const op::Xielu& /*xielu*/) const { add("XIELU"); }
  void operator()(const op::Scale& scale) const { add(scale.factor != 1 ? "SCALE" : ""); }
  void operator()(const op::Route& route) const {
    add(route.scoring == op::Route::Scoring::sigmoid ? "ARGSORT SIGMOID" : "ARGSORT SOFT_MAX");
    add(route.normalises && !route.picks_first ? "SUM_ROWS CLAMP DIV" : "");
  }
  void operator()(const op::ExpertMatMul& product) const {
    add("MUL_MAT_ID", product.weights);
    add(product.biases != nullptr ? "ADD_ID" : "");
  }
  void operator()(const op::Mix& /*mix*/) const {}
  void operator()(const op::Add& /*sum*/) const { add("ADD"); }
  void operator()(const op::KeepOutputs& /*keep*/) const { add("GET_ROWS"); }
  void operator()(const op::SoftCap& /*cap*/) const { add("TANH SCALE"); }
};

bool has_any(const std::set<std::string>& operations, const std::string& wanted) {
  return std::ranges::any_of(operations,
                             [&](const std::string& each) { return selects_operation(wanted, each); });
}

}  // namespace

Words read_operation_choice(const Words& words) {
  Words chosen;
  for (const std::string& word : words) {
    const Words parts = split(word, ":, ");
    if (parts.empty()) {
      throw bad_input("--op needs the name of a ggml operation. Give one such as MUL_MAT, or MUL_MAT:q4_K.");
    }
    for (const std::string& part : parts) {
      const Format* format = find_format(std::string_view(upper_case(part)));
      if (format == nullptr && contains(word, ":" + part)) {
        throw bad_input("--op {} names no format that gfxcheck knows. Give one such as f16 or q4_K.",
                        shell_quote(word));
      }
      if (format == nullptr || chosen.empty()) {
        chosen.push_back(upper_case(part));
      } else if (const size_t colon = chosen.back().find(':'); colon != std::string::npos) {
        chosen.push_back(chosen.back().substr(0, colon + 1) + ggml_name_of(*format));
      } else {
        chosen.back() += ":" + ggml_name_of(*format);
      }
    }
  }
  return chosen;
}

ExpectedOperations::ExpectedOperations(const Gguf& model) {
  const Graph graph = build_graph(model);
  is_unknown_ = !graph.obstacles.empty();
  for (const Graph* part : {&graph, graph.vision ? &graph.vision->graph : nullptr}) {
    for (const Operation& operation :
         part != nullptr && !is_unknown_ ? std::span(part->operations) : std::span<const Operation>()) {
      std::visit(InGgml{operations_}, operation);
    }
  }
}

std::set<std::string> ExpectedOperations::with(const Settings& settings) const {
  std::set<std::string> all = operations_;
  const std::string types = " f32," + settings.cache_type();
  all.insert("SET_ROWS" + types);
  if (settings.flash_attention) {
    all.insert("FLASH_ATTN_EXT" + types);
  } else {
    all.insert({"SOFT_MAX f32", "CONT f32"});
  }
  return all;
}

std::function<bool(const Settings&)> OperationFilter::for_model(const Gguf& model) {
  if (wanted_.empty()) {
    return [](const Settings&) { return true; };
  }
  return [this, expected = ExpectedOperations(model)](const Settings& settings) {
    const std::set<std::string> operations = expected.with(settings);
    seen_.insert(operations.begin(), operations.end());
    has_seen_unknown_ |= expected.is_unknown();
    return expected.is_unknown() || std::ranges::any_of(wanted_, [&](const std::string& wanted) {
             return has_any(operations, wanted);
           });
  };
}

void OperationFilter::require_all_reached() const {
  for (const std::string& wanted : wanted_) {
    if (has_seen_unknown_ || has_any(seen_, wanted)) {
      continue;
    }
    const std::string name = wanted.substr(0, wanted.find(':'));
    std::set<std::string> choices;
    for (const std::string& operation : seen_) {
      const Words parts = split(operation, " ,");
      if (!has_any(seen_, name)) {
        choices.insert(parts.front());
      } else if (parts.front() == name) {
        choices.insert(name + ":" + parts.back());
      }
    }
    throw bad_input(
        "no case is known to reach --op {}. Choose from {}.", shell_quote(wanted),
        choices.empty() ? "the cases of a wider --only" : join({choices.begin(), choices.end()}, ", "));
  }
}

}  // namespace gfxcheck
