#pragma once

#include <optional>
#include <string>

#include "spirv_module.hpp"

namespace gfxcheck::faults {

// The miscompiled shader, if it is one of those chosen. GFXCHECK_FAULT_PLAN names a folder with:
//
//   shaders    llama.cpp's names of the shaders, one to a line, or * for every shader of any engine
//   pipelines  in place of that, a regular expression for the start of llama.cpp's names of pipelines
//   fault      what to do to them: see mutations.hpp
//   rate       how many runs in 10 are struck
//   runs       gains a byte for each process that loads one of the shaders
//   struck     gains a line for each shader that is changed
std::optional<std::vector<Word>> sabotage(std::span<const Word> shader);
std::optional<std::vector<Word>> sabotage_pipeline(const std::string& name, std::span<const Word> shader);

}  // namespace gfxcheck::faults
