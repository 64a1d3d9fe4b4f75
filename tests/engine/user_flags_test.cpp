#include "engine/llama/user_flags.hpp"

#include "fixtures.hpp"

namespace gfxcheck::llama {
namespace {

constexpr int layers = 32;

TEST(UserFlags, ReplaceDefaults) {
  const UserFlags flags({"-fa", "on", "--ubatch_size", "512", "-ctk", "q8_0", "-ctv", "q5_1", "-np", "4"});
  EXPECT_EQ(flags.applied_to({}, layers),
            (Settings{.micro_batch = 512, .sequences = 4, .flash_attention = true, .kv = KvType::q4_0}));
}

TEST(UserFlags, RuleOutScenariosThatAreAboutSomethingElse) {
  EXPECT_FALSE(UserFlags({"-fa", "off"}).applied_to({.flash_attention = true}, layers));
  EXPECT_FALSE(UserFlags({"-np", "1"}).applied_to({.sequences = 2}, layers));
  EXPECT_FALSE(UserFlags({"-sm", "layer"}).applied_to({.placement = Placement::row_split}, layers));
}

TEST(UserFlags, LetTheCpuHelpOnlyWhenTheyAskForIt) {
  EXPECT_FALSE(UserFlags({"-ngl", "99"}).applied_to({}, layers)->cpu_may_help);
  EXPECT_FALSE(UserFlags({"-ngl", "80"}).applied_to({}, layers)->cpu_may_help);
  EXPECT_TRUE(UserFlags({"-ngl", "80"}).applied_to({}, 94)->cpu_may_help);
  EXPECT_TRUE(UserFlags({"-ngl", "10"}).applied_to({}, layers)->cpu_may_help);
  EXPECT_TRUE(UserFlags({"--cpu-moe"}).applied_to({}, layers)->cpu_may_help);
}

TEST(UserFlags, ThoseThatChangeTheRightAnswerAreKeptApart) {
  const UserFlags flags({"--rope_scale", "2", "-fa", "on", "--lora-scaled", "a.gguf", "-0.5", "--jinja"});
  EXPECT_EQ(flags.adjustments(),
            (std::vector<std::string>{"--rope_scale", "2", "--lora-scaled", "a.gguf", "-0.5"}));
  EXPECT_EQ(flags.words(), (std::vector<std::string>{"-fa", "on", "--jinja"}));
  EXPECT_EQ(flags.without_template(), (std::vector<std::string>{"-fa", "on"}));
}

TEST(UserFlags, MayNotPickAnotherModelOrDevice) {
  for (const char* flag : {"-m", "-hf", "--embeddings", "--device"}) {
    EXPECT_NE(refusal_of([&] { UserFlags({flag, "value"}); }), "") << flag;
  }
}

}  // namespace
}  // namespace gfxcheck::llama
