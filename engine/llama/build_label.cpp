#include "engine/llama/build_label.hpp"

#include <re2/re2.h>

namespace gfxcheck::llama {

std::string label_of(const Build& build, const std::string& version_output) {
  // "version: 0.7.0 (build 11669, commit 1a2b3c4)", and earlier "version: 8224 (1a2b3c4)".
  static const RE2 with_release(
      R"((?m)^version: (\d+\.\d[\w.+-]{0,30}) \(build (\d{1,9}), commit (\w{0,40}))");
  static const RE2 without_release(R"((?m)^version: (\d{1,9}) \((\w{0,40}))");
  // The number counts the commits of the clone that was built. A shallow clone or a packager's has few.
  constexpr int least_real_number = 1000;
  std::string release;
  int counted = 0;
  std::string commit;
  if (!RE2::PartialMatch(version_output, with_release, &release, &counted, &commit)) {
    RE2::PartialMatch(version_output, without_release, &counted, &commit);
  }
  std::string name = build.sha256.substr(0, 8);
  if (counted >= least_real_number) {
    name = fmt::format("b{}", counted);
  } else if (!build.number_in_name.empty()) {
    name = "b" + build.number_in_name;
  } else if (RE2::FullMatch(commit, "[0-9a-f]{7,}")) {
    name = "commit " + commit;
  }
  const std::string label =
      release.empty() ? "llama.cpp " + name : fmt::format("llama.cpp {} ({})", release, name);
  return build.copy.product.empty() ? label : fmt::format("{} in {}", label, build.copy.product);
}

}  // namespace gfxcheck::llama
