#include "engine/pasted_command.hpp"

#include <algorithm>

#include <gmock/gmock.h>

#include "support/random.hpp"

namespace gfxcheck {
namespace {

using testing::ElementsAre;

TEST(PastedCommand, IsTakenApart) {
  const PastedCommand pasted = read_pasted_command(
      split("HSA_OVERRIDE_GFX_VERSION=11.0.0 ./bin/llama-server -m a.gguf --port 8080 -ngl 99 --api_key hush "
            "--seed -1 "
            "--no-host --metrics -fa on -dev none -p -hello --mmproj b.gguf -md draft.gguf --rope-scale 2",
            " "));
  EXPECT_THAT(pasted.variables, ElementsAre("HSA_OVERRIDE_GFX_VERSION=11.0.0"));
  EXPECT_EQ(pasted.program, "./bin/llama-server");
  EXPECT_THAT(pasted.models, ElementsAre("a.gguf"));
  EXPECT_THAT(pasted.devices, ElementsAre("CPU"));
  EXPECT_EQ(pasted.prompt, "-hello");
  EXPECT_EQ(join(pasted.flags, " "), "-ngl 99 --no-host -fa on --mmproj b.gguf --rope-scale 2");
  EXPECT_THAT(pasted.notes, ElementsAre(testing::StartsWith("Left out --port, --api-key, --metrics: "),
                                        testing::HasSubstr("--seed"), testing::HasSubstr("draft model")));
}

TEST(PastedCommand, TheSingleProgramHasACommand) {
  const PastedCommand pasted = read_pasted_command({"llama", "serve", "-c", "4096"});
  EXPECT_EQ(pasted.program, "llama");
  EXPECT_THAT(pasted.flags, ElementsAre("-c", "4096"));
}

TEST(PastedCommand, AFlagThatItDoesNotKnowIsKeptAmongAnyOthers) {
  const Words others{"--port", "8080", "--temp", "-1", "--metrics", "", "A=b", "-", "--", "-v"};
  Random random(1, "pasted");
  for (int round = 0; round < 200; ++round) {
    Words words(random.below(8));
    std::ranges::generate(words, [&] { return others[random.below(others.size())]; });
    words.insert(words.begin() + static_cast<ptrdiff_t>(random.below(words.size() + 1)), {"--new-flag", "7"});
    EXPECT_THAT(join(read_pasted_command(words).flags, " "), testing::HasSubstr("--new-flag 7"))
        << join(words, " ");
  }
}

}  // namespace
}  // namespace gfxcheck
