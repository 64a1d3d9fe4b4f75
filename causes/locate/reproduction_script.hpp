#pragma once

#include "support/system.hpp"
#include "support/text.hpp"

namespace gfxcheck {

inline constexpr const char* numbers_file = "numbers.txt";

// Two runs of llama.cpp's own tool, of which the second compares a device's logits with the first's.
struct PerplexityRuns {
  // As it is typed, such as "llama-perplexity".
  std::string tool;
  Environment variables;
  // The text to read is the numbers from 1 to this, in `numbers_file`.
  int numbers = 0;
  Words on_cpu;
  Words on_device;
};

// Writes that text and a script, for sh or on Windows for PowerShell. Returns the script's path.
fs::path write_script(const PerplexityRuns& runs, const fs::path& folder);

}  // namespace gfxcheck
