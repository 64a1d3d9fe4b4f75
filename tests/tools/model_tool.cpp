// Gives tests and benchmarks the models and the decoders that the program keeps to itself.
#include <iostream>
#include <iterator>

#include "golden/canary.hpp"
#include "golden/random_model.hpp"

namespace gfxcheck {
namespace {

constexpr const char* usage =
    R"(usage: model_tool write CANARY|least|tiny|noisy|billion|hybrid FILE [TENSOR_TO_DRAW_AGAIN]
       model_tool decode FORMAT <blocks >floats
)";

Recipe recipe_for(const std::string& name) {
  if (name == "least") {
    return {.layers = 1, .width = 64, .heads = 1, .kv_heads = 1, .inner_width = 64, .vocabulary = 300};
  }
  // Rounding decides where it attends.
  if (name == "noisy") {
    return {.format = "Q4_0", .layers = 4, .sharpness = 200};
  }
  if (name == "tiny") {
    return {.layers = 1, .width = 64, .heads = 1, .kv_heads = 1, .inner_width = 64};
  }
  // The shape of Llama 3.2 1B, with a smaller vocabulary.
  if (name == "billion") {
    return {.format = "Q4_K",
            .layers = 16,
            .width = 2048,
            .heads = 32,
            .kv_heads = 8,
            .inner_width = 8192,
            .vocabulary = 32001,
            .sharpness = 1};
  }
  return recipe_named(name);
}

// LFM2: a recurrent convolution layer, then an attention layer. The built-in reference lacks it.
void write_hybrid(const fs::path& path) {
  constexpr uint64_t width = 256;
  constexpr uint64_t inner = 512;
  constexpr uint64_t vocabulary = 512;
  constexpr uint64_t head = 64;
  constexpr uint64_t taps = 3;
  RandomModel model("lfm2", default_seed);
  GgufWriter& writer = model.writer();
  writer.set_count(model.key("context_length"), 16384);
  writer.set_count(model.key("block_count"), 2);
  writer.set_count(model.key("embedding_length"), width);
  writer.set_count(model.key("feed_forward_length"), inner);
  writer.set_count(model.key("attention.head_count"), width / head);
  writer.set_array(model.key("attention.head_count_kv"), std::vector<int32_t>{0, 2});
  writer.set_float(model.key("attention.layer_norm_rms_epsilon"), 1e-5F);
  writer.set_count(model.key("shortconv.l_cache"), taps);
  model.add_vocabulary(vocabulary);

  const auto matrix = [&](const std::string& name, uint64_t columns, uint64_t rows, float gain = 1) {
    model.add_matrix(name + ".weight", {columns, rows, 1, 1}, "F16", gain);
  };
  const auto norm = [&](const std::string& name, uint64_t length) {
    model.add_values(name + ".weight", {length, 1, 1, 1}, "F32",
                     [](Random& random, size_t, size_t) { return random.between(0.6F, 1.4F); });
  };
  matrix("token_embd", width, vocabulary, 16);
  norm("token_embd_norm", width);
  matrix("output", width, vocabulary, 3);
  for (const std::string layer : {"blk.0.", "blk.1."}) {
    norm(layer + "attn_norm", width);
    norm(layer + "ffn_norm", width);
    matrix(layer + "ffn_gate", width, inner);
    matrix(layer + "ffn_up", width, inner);
    matrix(layer + "ffn_down", inner, width);
  }
  model.add_matrix("blk.0.shortconv.conv.weight", {taps, width, 1, 1}, "F32", 1);
  matrix("blk.0.shortconv.in_proj", width, 3 * width);
  matrix("blk.0.shortconv.out_proj", width, width);
  norm("blk.1.attn_q_norm", head);
  norm("blk.1.attn_k_norm", head);
  matrix("blk.1.attn_q", width, width);
  matrix("blk.1.attn_k", width, 2 * head);
  matrix("blk.1.attn_v", width, 2 * head);
  matrix("blk.1.attn_output", width, width, 2);
  writer.write(path);
}

void decode(const Format& format) {
  const std::string blocks(std::istreambuf_iterator<char>(std::cin), {});
  const size_t count = blocks.size() / format.block_bytes;
  std::vector<float> values(count * format.block_values);
  format.decode(bytes_of(blocks).data(), values.data(), count);
  std::cout << text_of(std::as_bytes(std::span(values)));
}

int run(const std::vector<std::string>& words) {
  if (words.size() == 3 && words[0] == "write" && words[1] == "hybrid") {
    write_hybrid(words[2]);
    return 0;
  }
  if ((words.size() == 3 || words.size() == 4) && words[0] == "write") {
    write_canary(recipe_for(words[1]), default_seed, words[2], words.size() == 4 ? words[3] : "");
    return 0;
  }
  if (const Format* format = words.size() == 2 && words[0] == "decode" ? find_format(words[1]) : nullptr) {
    decode(*format);
    return 0;
  }
  std::cerr << usage;
  return 2;
}

}  // namespace
}  // namespace gfxcheck

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): the abort names the cause.
  return gfxcheck::run({arguments + 1, arguments + count});
}
