#include <numeric>

#include <nlohmann/json.hpp>

#include "engine/builtin/cpu/cpu_backend.hpp"
#include "fixtures.hpp"
#include "golden/token_streams.hpp"
#include "support/sha256.hpp"

namespace gfxcheck {
namespace {

using Row = std::vector<float>;

float error_between(const Row& expected, const Row& actual) {
  const RowCodec codec(RowForm::whole, static_cast<int>(expected.size()));
  Row stored(expected.size());
  codec.encode(expected, std::as_writable_bytes(std::span(stored)));
  return *codec.compare(std::as_bytes(std::span(stored)), actual).error;
}

std::vector<Row> rows_of(const Gguf& model, const Tokens& tokens, int batch) {
  const Graph graph = build_graph(model);
  CpuBackend backend(graph);
  std::vector<Row> rows;
  for (int first = 0; first < std::ssize(tokens); first += batch) {
    backend.decode(
        {{0, first, {tokens.begin() + first, tokens.begin() + first + batch}, batch}},
        [&](int, int, std::span<const float> logits) { rows.emplace_back(logits.begin(), logits.end()); });
  }
  return rows;
}

class Architectures : public testing::TestWithParam<std::string> {};

TEST_P(Architectures, MatchTransformers) {
  const auto fixture =
      nlohmann::json::parse(read_file(GFXCHECK_TESTS_DIR "/engine/transformers_logits.json"));
  const auto& expected = fixture.at("canaries").at(GetParam());
  const TestModel model(canary_recipes().at(GetParam()));
  ASSERT_EQ(sha256_of_file(model.path()), expected.at("sha256").get<std::string>())
      << "Run transformers_logits.py again.";
  const Tokens tokens = fixture.at("tokens");
  const std::vector<Row> rows = rows_of(model.gguf(), tokens, static_cast<int>(tokens.size()));
  ASSERT_FALSE(expected.at("rows").empty());
  for (const auto& [position, logits] : expected.at("rows").items()) {
    Row row = rows.at(std::stoul(position));
    row.resize(logits.size());
    EXPECT_LT(error_between(logits, row), 1e-4) << "at " << position;
  }
}

TEST_P(Architectures, GiveTheSameRowsInAnyBatchSize) {
  const TestModel model(canary_recipes().at(GetParam()));
  const Tokens tokens = random_stream(model.gguf(), 1, 0, 70);
  const std::vector<Row> at_once = rows_of(model.gguf(), tokens, 70);
  for (const int batch : {1, 7}) {
    EXPECT_LT(error_between(at_once.back(), rows_of(model.gguf(), tokens, batch).back()), 1e-4) << batch;
  }
}

TEST(SparseAttention, ChoosesTheSameKeysInAnyBatchSize) {
  for (const char* name : {"glm-dsa-f16", "qwen4exp-f16"}) {
    const TestModel model(canary_recipes().at(name));
    const Tokens tokens = random_stream(model.gguf(), 1, 0, 70);
    EXPECT_LT(
        error_between(rows_of(model.gguf(), tokens, 70).back(), rows_of(model.gguf(), tokens, 7).back()),
        1e-4)
        << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Reference, Architectures,
                         testing::Values("dense-f16", "odd-f32", "mixtral-q4_0", "qwen2-q5_0", "qwen3-q4_k",
                                         "qwen3moe-q4_k", "gemma3-q6_k", "gpt-oss-mxfp4", "qwen35-q4_k",
                                         "qwen35moe-q8_0", "qwen3next-f16", "gemma4-q4_k", "gemma4-q8_0",
                                         "deepseek2-f16", "deepseek2-q8_0", "deepseek2-q4_k",
                                         "nemotron_h-q8_0", "lfm2-q4_0", "phi3-f16", "apertus-f16",
                                         "minimax-01-f16"),
                         test_name);

}  // namespace
}  // namespace gfxcheck
