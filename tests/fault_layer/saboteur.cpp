#include "saboteur.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include <dlfcn.h>

#include "mutations.hpp"

namespace gfxcheck::faults {
namespace {

std::filesystem::path plan_file(const char* name) {
  return std::filesystem::path(std::getenv("GFXCHECK_FAULT_PLAN")) / name;
}

std::string first_line(const char* name) {
  std::string line;
  std::getline(std::ifstream(plan_file(name)), line);
  return line;
}

// llama.cpp exports each shader's code as NAME_data and NAME_len.
std::optional<std::string> chosen_name_of(std::span<const Word> shader) {
  const auto functions = function_words(shader);
  std::ifstream names(plan_file("shaders"));
  for (std::string name; names >> name;) {
    if (name == "*") {
      return name;
    }
    const auto* code = static_cast<const Word*>(dlsym(RTLD_DEFAULT, (name + "_data").c_str()));
    const auto* bytes = static_cast<const uint64_t*>(dlsym(RTLD_DEFAULT, (name + "_len").c_str()));
    if (code != nullptr && bytes != nullptr &&
        std::ranges::equal(function_words({code, *bytes / sizeof(Word)}), functions)) {
      return name;
    }
  }
  return std::nullopt;
}

// Any ten runs in a row hold exactly `rate` that are struck.
bool strikes_this_run() {
  std::ofstream(plan_file("runs"), std::ios::app) << '.';
  return std::filesystem::file_size(plan_file("runs")) * 3 % 10 < std::stoul(first_line("rate"));
}

}  // namespace

std::optional<std::vector<Word>> sabotage(std::span<const Word> shader) {
  const bool has_plan = std::getenv("GFXCHECK_FAULT_PLAN") != nullptr;
  const std::optional<std::string> name = has_plan ? chosen_name_of(shader) : std::nullopt;
  if (!name) {
    return std::nullopt;
  }
  static const bool strikes = strikes_this_run();
  SpirvModule module(shader);
  if (!strikes || miscompile(module, first_line("fault")) == 0) {
    return std::nullopt;
  }
  std::ofstream(plan_file("struck"), std::ios::app) << *name + '\n';
  return module.words();
}

}  // namespace gfxcheck::faults
