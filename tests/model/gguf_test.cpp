#include <gmock/gmock.h>

#include "engine/builtin/cpu/cpu_backend.hpp"
#include "fixtures.hpp"
#include "model/gguf_writer.hpp"
#include "model/tokenizer.hpp"

namespace gfxcheck {
namespace {

const Recipe tiny{.format = "Q8_0",
                  .layers = 1,
                  .width = 32,
                  .heads = 1,
                  .kv_heads = 1,
                  .head_size = 32,
                  .inner_width = 32,
                  .vocabulary = 140,
                  .experts = 2,
                  .active_experts = 1};

TEST(Gguf, ReadsBackWhatWasWritten) {
  const TemporaryFolder folder;
  GgufWriter writer;
  writer.set_count("count", 7);
  writer.set_text("text", "seven");
  writer.set_array("texts", std::vector<std::string>{"a", ""});
  writer.add_tensor("pair", {2, 1, 1, 1}, *find_format("F32"),
                    [](std::span<std::byte> bytes) { store(bytes.data(), std::array{1.5F, -2.0F}); });
  writer.write(folder.path() / "file");
  const std::string bytes = read_file(folder.path() / "file");
  const GgufContents contents = parse_gguf(bytes_of(bytes), "file");
  EXPECT_EQ(contents.metadata.count("count"), 7);
  EXPECT_EQ(contents.metadata.text("text"), "seven");
  EXPECT_FALSE(contents.metadata.count("text"));
  EXPECT_THAT(contents.metadata.texts("texts"), testing::ElementsAre("a", ""));
  EXPECT_THAT(contents.tensors.at(0).decode(), testing::ElementsAre(1.5F, -2.0F));
}

TEST(Gguf, RefusesAFileCutAnywhere) {
  const std::string whole = read_file(TestModel(tiny).path());
  for (size_t size = 0; size + gguf_default_alignment < whole.size(); size += 13) {
    EXPECT_NE(refusal_of([&] { parse_gguf(bytes_of(whole).first(size), "file"); }), "") << size;
  }
}

TEST(Gguf, ADamagedHeaderIsRefusedOrRunsWithinBounds) {
  const TestModel original(tiny);
  const std::string whole = read_file(original.path());
  const size_t header_size = whole.size() - original.gguf().find_tensor("token_embd.weight")->data.size();
  const fs::path path = original.path().parent_path() / "damaged.gguf";
  Random random(1);
  int refused = 0;
  int ran = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::ofstream(path) << mutated(whole, trial % 2 == 0 ? 900 : std::min<size_t>(header_size, 6000), random);
    const std::string refusal = refusal_of([&] {
      const Gguf model(path);
      if (const auto tokenizer = Tokenizer::of(model.metadata())) {
        tokenizer->decode(tokenizer->encode("some text"));
      }
      if (const Graph graph = build_graph(model); graph.obstacles.empty()) {
        CpuBackend(graph).decode({{0, 0, {1, 2, 3}, 1}}, [&](int, int, auto) { ++ran; });
      }
    });
    refused += refusal.empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 300);
  EXPECT_GT(ran, 100);
}

}  // namespace
}  // namespace gfxcheck
