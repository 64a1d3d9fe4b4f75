#pragma once

#include <algorithm>
#include <functional>

#include <gtest/gtest.h>

#include "golden/canary.hpp"
#include "golden/golden_maker.hpp"
#include "support/random.hpp"
#include "validation/scenario_spec.hpp"

namespace gfxcheck {

// The message of the bad-input error that `action` throws. Empty if it throws none.
std::string refusal_of(const std::function<void()>& action);

// Changes, drops or cuts off a few bytes, within the first `reach`.
std::string mutated(std::string bytes, size_t reach, Random& random);

std::vector<ScenarioSpec> specs_of(const std::string& suite, const std::string& canary);

// A canary in a folder of its own.
class TestModel {
public:
  explicit TestModel(const Recipe& recipe = {}, std::string_view redrawn = {});

  const Gguf& gguf() const { return gguf_; }
  const fs::path& path() const { return gguf_.paths().front(); }
  Reference& reference() const { return *reference_; }
  Golden golden_for(const std::vector<ScenarioSpec>& specs, RowForm form = RowForm::whole) const;

private:
  TemporaryFolder folder_;
  Gguf gguf_;
  std::unique_ptr<Reference> reference_;
};

inline ScenarioSpec prompt_of(int tokens, KvType cache = KvType::f16) {
  return {"prompt", {.kv = cache}, {{.phase = "prompt", .tokens = {tokens}}}};
}

// A parameter's name, as GoogleTest allows it.
std::string test_name(const testing::TestParamInfo<std::string>& parameter);

}  // namespace gfxcheck
