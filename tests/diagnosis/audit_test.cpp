#include <gmock/gmock.h>

#include "diagnosis/audit/policy.hpp"
#include "fixtures.hpp"
#include "fuzz/readers.hpp"
#include "support/mapped_file.hpp"

namespace gfxcheck {
namespace {

using testing::HasSubstr;

TEST(BinaryReaders, ReadOrRefuseAnyChangedSample) {
  const std::map<std::string, std::string> readers{
      {".so", "elf"}, {".hsaco", "elf"}, {".dll", "pe"}, {".hipfb", "bundle"}};
  Random random(1);
  for (const fs::path& sample : list_folder(fs::path(GFXCHECK_TESTS_DIR) / "samples/fatbins")) {
    if (const auto reader = readers.find(sample.extension().string()); reader != readers.end()) {
      const std::string whole(text_of(MappedFile(sample).bytes()));
      const auto refusal = [&](const std::string& bytes) {
        return refusal_of([&] { fuzzed_readers().at(reader->second)(bytes_of(bytes)); });
      };
      EXPECT_EQ(refusal(whole), "");
      for (int trial = 0; trial < 300; ++trial) {
        EXPECT_THAT(refusal(mutated(whole, trial % 2 == 0 ? 1024 : whole.size(), random)),
                    testing::AnyOf("", HasSubstr("truncated or damaged")));
      }
    }
  }
}

TEST(Policy, ReadsOrRefusesAnyChangedText) {
  const std::string whole = R"({"format": 1, "targets": ["gfx110X"], "families": {"gfx110X": ["gfx1100"]},
      "max_glibc": "2.28", "self_contained": true, "fatal_warnings": ["wave-size"]})";
  EXPECT_TRUE(audit::Policy::parse(whole, "rules").self_contained);
  Random random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::string text = mutated(whole, whole.size(), random);
    EXPECT_THAT(refusal_of([&] { audit::Policy::parse(text, "rules"); }),
                testing::AnyOf("", testing::EndsWith(".")));
  }
}

TEST(Policy, DropsNoRuleInSilence) {
  const std::map<std::string, std::string> causes{
      {R"({"targets": [], "targets": ["gfx906"]})", "twice"},
      {R"({"max_glibc": 2.30})", "in quotes"},
      {R"({"self_contained": "yes"})", "true or false"},
      {R"({"families": {"rdna": []}})", "empty"},
      {R"({"fatal_warnings": ["wave_size"]})", "wave_size"},
      {R"({"families": {"a": ["gfx906"], "A": ["gfx908"]}})", "twice"},
      {R"({"format": 2})", "format"},
      {R"(["gfx906"])", "not a policy"}};
  for (const auto& entry : causes) {
    EXPECT_THAT(refusal_of([&] { audit::Policy::parse(entry.first, "rules"); }), HasSubstr(entry.second));
  }
}

}  // namespace
}  // namespace gfxcheck
