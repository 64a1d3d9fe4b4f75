#include "engine/llama/build_label.hpp"

#include "fixtures.hpp"

namespace gfxcheck::llama {
namespace {

TEST(BuildLabel, IsWhatTheBuildSaysWhenThatMeansAnything) {
  const Build unnamed{.sha256 = "0123456789abcdef"};
  const Build named{.sha256 = "0123456789abcdef", .number_in_name = "9222"};
  EXPECT_EQ(label_of(named, "version: 0.7.0 (build 11669, commit Debian)\n"), "llama.cpp 0.7.0 (b11669)");
  EXPECT_EQ(label_of(named, "load_backend: loaded CPU\nversion: 8224 (1a2b3c4d)\n"), "llama.cpp b8224");
  EXPECT_EQ(label_of(named, "version: 188 (36b4d5b)\n"), "llama.cpp b9222");
  EXPECT_EQ(label_of(unnamed, "version: 1 (3c585b3)\n"), "llama.cpp commit 3c585b3");
  EXPECT_EQ(label_of(unnamed, "version: 1.0.0-dev (build 0, commit unknown)\n"),
            "llama.cpp 1.0.0-dev (01234567)");
  EXPECT_EQ(label_of(unnamed, "error: invalid argument"), "llama.cpp 01234567");
}

}  // namespace
}  // namespace gfxcheck::llama
