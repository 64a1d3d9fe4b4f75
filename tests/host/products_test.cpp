#include "host/products/products.hpp"

#include <gmock/gmock.h>

#include "fixtures.hpp"
#include "host/products/systemd_service.hpp"
#include "support/random.hpp"

namespace gfxcheck {
namespace {

class ProductFiles : public testing::Test {
protected:
  fs::path put(const fs::path& name, std::string_view text = "x") const {
    write_file(root() / name, bytes_of(text));
    return root() / name;
  }
  const fs::path& root() const { return folder_.path(); }

private:
  TemporaryFolder folder_;
};

TEST_F(ProductFiles, AServicesDropInsAndFilesOverrideItsUnit) {
  put("usr/lib/systemd/system/a.service",
      "[Service]\r\nEnvironment=KEPT=1 \"SPACED=a b\" \\\n  CHANGED=old\r\n#Environment=COMMENT=1\n"
      "EnvironmentFile=-/etc/a.d/*.conf\nEnvironmentFile=/etc/absent\n");
  put("usr/lib/systemd/system/a.service.d/10.conf", "Environment=HIDDEN=1");
  put("etc/systemd/system/a.service.d/10.conf", "Environment = CHANGED=new FILED=unit");
  put("etc/systemd/system/a.service.d/notes.txt", "Environment=NOTE=1");
  put("etc/a.d/gpu.conf", "# comment\nFILED='from file'\n");
  EXPECT_EQ(service_environment(root(), "a"),
            (Environment{{"KEPT", "1"}, {"SPACED", "a b"}, {"CHANGED", "new"}, {"FILED", "from file"}}));
  put("etc/systemd/system/a.service.d/20.conf", "Environment=\nEnvironmentFile=\rEnvironment=ONLY=1");
  EXPECT_EQ(service_environment(root(), "a"), (Environment{{"ONLY", "1"}}));
}

TEST_F(ProductFiles, AnyQuotedValueInAUnitComesBackAsItWasWritten) {
  Random random(1, "units");
  constexpr std::string_view letters = "ab =#;'-./,0";
  for (int trial = 0; trial < 200; ++trial) {
    std::string value(random.below(12), ' ');
    std::ranges::generate(value, [&] { return letters[random.below(letters.size())]; });
    put("etc/systemd/system/a.service", fmt::format("Environment=A=1 \"B={}\" C=2\n", value));
    EXPECT_EQ(service_environment(root(), "a"), (Environment{{"A", "1"}, {"B", value}, {"C", "2"}}));
  }
}

TEST_F(ProductFiles, OllamaPrefersTheNewestCudaAndRocmToVulkan) {
  for (const char* file :
       {"cuda_v9/libggml-cuda.so", "cuda_v13/libggml-cuda.so", "cuda_jetpack6/libggml-cuda.so",
        "vulkan/libggml-vulkan.so", "mlx/libmlx.so", "libggml-cpu-x64.so"}) {
    put(fs::path("lib/ollama") / file);
  }
  const ServerProgram server{put("lib/ollama/llama-server")};
  const auto names = [&](const Environment& environment) {
    std::vector<std::string> found;
    std::ranges::transform(copies_around(server, environment), std::back_inserter(found),
                           &LlamaCopy::product);
    return found;
  };
  EXPECT_THAT(names({}), testing::ElementsAre("Ollama (cuda_v13)", "Ollama (cuda_v9)", "Ollama (vulkan)",
                                              "Ollama (cpu)"));
  EXPECT_THAT(names({{"OLLAMA_LLM_LIBRARY", "cuda_v9"}}),
              testing::ElementsAre("Ollama (cuda_v9)", "Ollama (cpu)"));
}

TEST_F(ProductFiles, LemonadesRocmFromWheelsWinsOverThatFromAnArchive) {
  const ServerProgram server{put("bin/llamacpp/rocm-stable/build/bin/llama-server")};
  const fs::path archive = put("bin/therock/gfx1151-7.9.0/lib/llvm/lib/libomp.so").parent_path();
  const fs::path own = server.path.parent_path();
  EXPECT_THAT(copies_around(server, {}).front().library_path,
              testing::ElementsAre(root() / "bin/therock/gfx1151-7.9.0/lib", archive, own));
  const fs::path core = put("wheels/core/lib/libamdhip64.so").parent_path();
  put("bin/therock-wheels/gfx1151-7.13.0/runtime_paths.txt", core.string() + "\r\n/gone\n");
  EXPECT_THAT(copies_around(server, {}).front().library_path, testing::ElementsAre(core, own));
}

}  // namespace
}  // namespace gfxcheck
