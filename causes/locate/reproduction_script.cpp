#include "causes/locate/reproduction_script.hpp"

namespace gfxcheck {
namespace {

std::string opening_comment(const PerplexityRuns& runs) {
  return fmt::format(
      "# Compares a device's logits with the CPU's, by llama.cpp's own {}, which must be on PATH.\n"
      "# A sound device gives a \"KL Divergence\" near 0.\n",
      runs.tool);
}

std::string text_for_sh(const PerplexityRuns& runs) {
  std::string variables;
  for (const auto& [name, value] : runs.variables) {
    variables += fmt::format("export {}\n", shell_quote(fmt::format("{}={}", name, value)));
  }
  return fmt::format("#!/bin/sh\n{0}set -e\ncd \"$(dirname \"$0\")\"\n{1}seq {2} >{3}\n{4} {5}\n{4} {6}\n",
                     opening_comment(runs), variables, runs.numbers, numbers_file, runs.tool,
                     shell_command(runs.on_cpu), shell_command(runs.on_device));
}

// PowerShell reads commas and dots in a bare word in its own way, and takes curved quotes for straight ones.
std::string for_powershell(const Words& words, std::string_view separator) {
  Words quoted;
  for (std::string word : words) {
    for (const std::string quote : {"'", "‘", "’", "‚", "‛"}) {
      word = replace_all(word, quote, fmt::format("{0}{0}", quote));
    }
    quoted.push_back(fmt::format("'{}'", word));
  }
  return join(quoted, separator);
}

std::string text_for_powershell(const PerplexityRuns& runs) {
  // Without this mark, Windows PowerShell reads a script in the old code page.
  std::string text = "\xef\xbb\xbf" + opening_comment(runs) + "Set-Location -LiteralPath $PSScriptRoot\n";
  for (const auto& [name, value] : runs.variables) {
    text += fmt::format("[Environment]::SetEnvironmentVariable({})\n", for_powershell({name, value}, ", "));
  }
  return text +
         fmt::format(
             "1..{0} | Set-Content {1}\n{2} {3}\nif (-not $?) {{ exit 1 }}\n{2} {4}\nexit $LASTEXITCODE\n",
             runs.numbers, numbers_file, runs.tool, for_powershell(runs.on_cpu, " "),
             for_powershell(runs.on_device, " "));
}

}  // namespace

fs::path write_script(const PerplexityRuns& runs, const fs::path& folder) {
  std::string numbers;
  for (int number = 1; number <= runs.numbers; ++number) {
    numbers += fmt::format("{}\n", number);
  }
  write_file(folder / numbers_file, bytes_of(numbers));
  fs::path script = folder / (os.has_posix_files ? "reproduce.sh" : "reproduce.ps1");
  write_file(script, bytes_of(os.has_posix_files ? text_for_sh(runs) : text_for_powershell(runs)));
  return script;
}

}  // namespace gfxcheck
