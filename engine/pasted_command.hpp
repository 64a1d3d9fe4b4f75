#pragma once

#include "support/text.hpp"

namespace gfxcheck {

// A llama.cpp command line as a user pastes it, or only some of its flags, taken apart.
struct PastedCommand {
  // NAME=VALUE, from before the program.
  Words variables;
  // Empty if it starts with a flag.
  std::string program;
  Words models;
  // By our names, so "none" is the CPU.
  Words devices;
  std::string prompt;
  std::string prompt_file;
  // What goes on to the engine.
  Words flags;
  // These say why some flags were left out. They have no flag's value, since that may be a secret.
  Words notes;
};

PastedCommand read_pasted_command(const Words& words);

}  // namespace gfxcheck
