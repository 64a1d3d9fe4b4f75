#include "engine/builtin/cpu/cpu_backend.hpp"
#include "fixtures.hpp"
#include "support/sha256.hpp"
#include "validation/judges/logit_judge.hpp"

namespace gfxcheck {
namespace {

TEST(Canaries, AreTheSameBytesWithAnyCompiler) {
  const TemporaryFolder folder;
  const Cache cache(folder.path());
  std::string digests;
  for (const auto& entry : canary_recipes()) {
    digests += cached_canary(entry.first, default_seed, cache).sha256;
  }
  // A change here also needs a new writer_version, in canary_recipes.cpp.
  EXPECT_EQ(sha256(bytes_of(digests)), "4cc5b9b9dc436f1765992ff0e4bbe46e3cce44a89338ddeb161758d144f22a07");
  EXPECT_NE(cached_canary("odd-f32", 1, cache).sha256, cached_canary("odd-f32", 2, cache).sha256);
}

std::vector<std::string> decodable_canaries() {
  std::vector<std::string> names;
  for (const auto& [name, recipe] : canary_recipes()) {
    if (find_format(recipe.format)->decode != nullptr) {
      names.push_back(name);
    }
  }
  return names;
}

class EachCanary : public testing::TestWithParam<std::string> {};

TEST_P(EachCanary, ShowsAnyOneCorruptTensorThreeTimesOver) {
  const Recipe& recipe = canary_recipes().at(GetParam());
  const TestModel model(recipe);
  const Golden golden = model.golden_for({prompt_of(128)});
  for (const auto& entry : model.gguf().tensors()) {
    // These are a formula's values, so another seed draws the same.
    if (entry.first == "rope_freqs.weight") {
      continue;
    }
    LogitJudge judge("prompt", &golden, KvType::f16);
    TestModel(recipe, entry.first)
        .reference()
        .evaluate(golden.header().streams, [&](size_t row, std::span<const float> logits) {
          judge.add({.position = static_cast<int>(row)}, logits);
        });
    EXPECT_GT(judge.result().limit_used, 3) << entry.first;
  }
}

INSTANTIATE_TEST_SUITE_P(Blindness, EachCanary, testing::ValuesIn(decodable_canaries()), test_name);

class EachQ4Cache : public testing::TestWithParam<std::string> {};

TEST_P(EachQ4Cache, PassesWhenSoundAndFailsWhenEveryFourthRowIsMostlyLost) {
  const TestModel model(canary_recipes().at(GetParam()));
  const Golden golden = model.golden_for({prompt_of(128, KvType::q4_0)});
  const Graph graph = build_graph(model.gguf());
  LogitJudge sound("prompt", &golden, KvType::q4_0);
  LogitJudge faulty("prompt", &golden, KvType::q4_0);
  const Segment prompt{.tokens = golden.header().streams.front().tokens, .outputs = 128};
  CpuBackend(graph, {.rounded_for = KvType::q4_0})
      .decode({prompt}, [&](int, int position, std::span<const float> logits) {
        sound.add({.position = position}, logits);
        std::vector<float> row(logits.begin(), logits.end());
        for (float& logit : row) {
          logit *= position % 4 == 3 ? 0.1F : 1;
        }
        faulty.add({.position = position}, row);
      });
  EXPECT_FALSE(sound.too_noisy());
  EXPECT_LT(sound.result().limit_used, 0.6);
  EXPECT_GT(faulty.result().limit_used, 1.1);
}

// With these, a Q4_0 cache moves the logits furthest.
INSTANTIATE_TEST_SUITE_P(Blindness, EachQ4Cache, testing::Values("dense-f16", "odd-q8_0", "qwen3-q4_k"),
                         test_name);

class EachSuite : public testing::TestWithParam<std::string> {};

TEST_P(EachSuite, Catches256LostKeysAtItsLongestLength) {
  constexpr int lost = 256;
  const ScenarioSpec spec =
      std::ranges::max(specs_of(GetParam(), "long-f16"), {},
                       [](const ScenarioSpec& each) { return each.with_tokens().length(); });
  const TestModel model(canary_recipes().at("long-f16"));
  const Golden golden = model.golden_for({spec});
  std::vector<Segment> segments;
  for (const Step& step : spec.with_tokens(golden.header().streams).steps) {
    segments.push_back(std::get<step::Decode>(step).segments.front());
  }
  // The keys go only for the last prompt and what follows it, which is the hardest case to see.
  const auto last_prompt = std::ranges::max_element(segments, {}, &Segment::outputs);
  const int start = last_prompt->end() - last_prompt->outputs;
  const Tokens& tokens = golden.header().streams.front().tokens;
  const Graph graph = build_graph(model.gguf());
  CpuBackend healthy(graph);
  healthy.decode({{0, 0, {tokens.begin(), tokens.begin() + start}, 0}}, {});

  for (const int first : {0, start / 2, start - lost}) {
    CpuBackend backend = healthy;
    backend.forget({0, first, first + lost});
    LogitJudge judge("prompt", &golden, KvType::f16);
    backend.decode(
        {{0, start, {tokens.begin() + start, tokens.begin() + last_prompt->end()}, last_prompt->outputs}},
        [&](int, int position, std::span<const float> logits) { judge.add({.position = position}, logits); });
    EXPECT_GT(judge.result().limit_used, 1) << "from " << first;
    RecordProperty(fmt::format("limit_used_from_{}", first), fmt::format("{}", judge.result().limit_used));
  }
}

INSTANTIATE_TEST_SUITE_P(LongContext, EachSuite, testing::Values("quick", "standard", "soak"), test_name);

}  // namespace
}  // namespace gfxcheck
