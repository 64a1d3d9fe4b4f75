#include <gmock/gmock.h>

#include "fixtures.hpp"
#include "matrix/cells.hpp"
#include "support/text.hpp"
#include "validation/check_setup.hpp"

namespace gfxcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* fleet = R"({
  "format": 1,
  "engines": { "vk": { "path": "llama-vulkan" }, "hip": { "path": "b", "backend": "rocm" } },
  "targets": { "gfx120X": { "hardware": false }, "GFX1201": {}, "software": {} },
  "drivers": { "radv": { "icd": "radeon_icd.json" }, "lvp": { "icd": "lvp.json" } },
  "rocm": { "6.4": {}, "7.2": {} },
  "exclude": [{ "rocm": "6.*" }]
})";

Words ids_in(const std::string& text) {
  const Matrix matrix = Matrix::parse(text, "m.json");
  Words ids;
  for (const Cell& cell : plan_matrix(matrix).cells) {
    ids.push_back(cell.names.id);
  }
  return ids;
}

std::string refusal_with(const std::string& from, const std::string& to) {
  return refusal_of([&] { ids_in(replace_all(fleet, from, to)); });
}

TEST(MatrixFile, DropsWhatMakesNoSenseAndWhatIsExcluded) {
  EXPECT_THAT(ids_in(fleet),
              ElementsAre("vk_gfx1201_radv", "vk_software_lvp", "hip_gfx1200", "hip_gfx1201_rocm-7.2"));
}

TEST(MatrixFile, AMistakeHasItsPlaceAndTheNearestKey) {
  EXPECT_EQ(refusal_with("\"icd\": \"lvp", "\"idc\": \"lvp"),
            "m.json, line 5, at drivers.lvp.idc: there is no key \"idc\". The nearest is \"icd\".");
  EXPECT_THAT(refusal_with("\"6.*\"", "\"7.3\""),
              HasSubstr("line 7, at exclude[0].rocm: there is no entry \"7.3\". The nearest is \"7.2\""));
  EXPECT_THAT(refusal_with("\"6.4\"", "\"7.2\""), HasSubstr("line 6, at rocm.7.2: this key is given twice"));
  EXPECT_THAT(refusal_with("false", "\"no\""),
              HasSubstr("at targets.gfx120X.hardware: this is the wrong kind"));
  EXPECT_THAT(refusal_with("GFX1201", "navi48"), HasSubstr("line 4, at targets.navi48"));
  EXPECT_THAT(refusal_with("\"7.2\": {} },", "\"7.2\": {} }"), HasSubstr("line 7, column 11"));
  EXPECT_THAT(refusal_with("\"format\": 1", "\"format\": 2"), HasSubstr("newer gfxcheck"));
  EXPECT_THAT(refusal_with("\"path\": \"b\"", "\"url\": \"https://example.org/b.zip\""), HasSubstr("sha256"));
}

TEST(MatrixFile, ARangeOfBuildsNeedsNumbersInOrder) {
  const auto refusal_of_range = [](const std::string& range) {
    return refusal_with(R"("exclude": [{ "rocm": "6.*" }])",
                        R"("expect": [{ "class": "*", "reason": "a", "builds": )" + range + "}]");
  };
  EXPECT_THAT(refusal_of_range(R"({ "from": "latest" })"), HasSubstr("builds.from: this has no number"));
  EXPECT_THAT(refusal_of_range(R"({ "from": "b1000", "to": "b999" })"), HasSubstr("Swap them"));
}

TEST(MatrixFile, ATargetsFamilyIsTheOneThatTheFileNames) {
  const Matrix matrix = Matrix::parse(
      R"({"format": 1, "engines": {"e": {"builtin": true}}, "families": {"cdna": ["gfx90a"]},
          "targets": {"gfx1201": {}, "gfx120X": {}, "gfx90a": {}, "gfx1151": {}}})",
      "m.json");
  std::map<std::string, Words> families;
  for (const TargetEntry& target : matrix.targets) {
    families[target.name] = target.families;
  }
  EXPECT_EQ(families, (std::map<std::string, Words>{{"gfx1200", {"gfx120X"}},
                                                    {"gfx1201", {"gfx120X"}},
                                                    {"gfx90a", {"cdna"}},
                                                    {"gfx1151", {"gfx1151", "gfx115X"}}}));
}

TEST(MatrixFile, AnEmulatorRunsInsideTheContainerOfItsRocm) {
  const Matrix matrix = Matrix::parse(
      R"({"format": 1, "engines": {"e": {"builtin": true}}, "targets": {"gfx1100": {"wrapper": ["emulator", "--"]}},
          "rocm": {"7.2": {"wrapper": ["tools/container"]}}})",
      "/ci/m.json");
  EXPECT_THAT(request_for(plan_matrix(matrix).cells.front(), "quick").runtime.wrapper,
              ElementsAre("/ci/tools/container", "emulator", "--"));
}

TEST(MatrixFile, ARequirementThatCouldNotBlockIsRefused) {
  const std::string rule = R"("exclude": [{ "rocm": "6.*" }])";
  EXPECT_THAT(refusal_with(rule, R"("require": [])"), HasSubstr("any build through"));
  EXPECT_THAT(refusal_with(rule, R"("require": [{ "engine": "vk", "rocm": "7.2" }])"),
              HasSubstr("require[0]: this requires no cell"));
}

TEST(MatrixFile, NamesThatDifferOnlyInUnsafeCharactersGetSafeDistinctIds) {
  const Words ids = ids_in(R"({"format": 1, "targets": {"software": {}}, "engines": {
      "a b": {"builtin": true}, "a/b": {"builtin": true}, "..": {"builtin": true}, "-é": {"builtin": true}}})");
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 4U);
  EXPECT_THAT(ids, testing::Each(testing::MatchesRegex("[a-z][a-z0-9_-]*")));
}

TEST(MatrixFile, DamageIsRefusedOrPlanned) {
  Random random(7);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    const std::string text = mutated(fleet, std::string_view(fleet).size(), random);
    refused += refusal_of([&] { ids_in(text); }).empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 1000);
  EXPECT_THAT(refusal_of([] { ids_in(std::string(500'000, '[')); }), HasSubstr("not JSON"));
}

}  // namespace
}  // namespace gfxcheck
