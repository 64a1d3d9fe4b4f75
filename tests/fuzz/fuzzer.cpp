// libFuzzer's entry point. GFXCHECK_FUZZ names the reader. scripts/fuzz builds and runs it.
#include "readers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto read = gfxcheck::fuzzed_readers().at(std::getenv("GFXCHECK_FUZZ"));
  try {
    read(std::as_bytes(std::span(data, size)));
  } catch (const gfxcheck::Error& error) {
    if (error.kind() != gfxcheck::Error::Kind::bad_input) {
      throw;
    }
  }
  return 0;
}
