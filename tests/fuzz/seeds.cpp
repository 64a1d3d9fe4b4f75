// Writes small whole files for the fuzzers to start from: seeds FOLDER.
#include "golden/canary.hpp"
#include "golden/golden_maker.hpp"
#include "support/sha256.hpp"

namespace gfxcheck {
namespace {

void write_seeds(const fs::path& folder) {
  for (const auto& [form, vocabulary] : {std::pair(RowForm::whole, 140), {RowForm::compact, 900}}) {
    const std::string name = std::to_string(vocabulary);
    write_canary({.format = "Q4_0",
                  .layers = 1,
                  .width = 32,
                  .heads = 1,
                  .kv_heads = 1,
                  .head_size = 32,
                  .inner_width = 32,
                  .vocabulary = vocabulary},
                 default_seed, folder / "gguf" / name);
    const Gguf model(folder / "gguf" / name);
    const fs::path golden = folder / "golden" / name;
    make_golden({&model, sha256({}), form, {{{{1, 2, 3}, {1, 2}}}, {KvType::f16}}},
                *std::get<0>(builtin_reference(model)), golden);
    fs::resize_file(golden, fs::file_size(golden) - sha256_digits);
  }
}

}  // namespace
}  // namespace gfxcheck

int main(int /*count*/, char** arguments) {  // NOLINT(bugprone-exception-escape): the abort names the cause.
  gfxcheck::write_seeds(arguments[1]);
}
