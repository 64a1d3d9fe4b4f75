#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include <spirv/unified1/spirv.hpp11>

namespace gfxcheck::faults {

using Word = uint32_t;
using Id = Word;

struct Instruction {
  spv::Op op;
  std::vector<Word> operands;
};

using Instructions = std::vector<Instruction>;

// A number, or a vector of them. `bits` is 0 for any other type.
struct Numeric {
  Id scalar = 0;
  bool is_float = false;
  bool is_signed = false;
  Word bits = 0;
  Word components = 1;
};

// Just enough of a SPIR-V editor to replace instructions and declare what the new ones need.
class SpirvModule {
public:
  explicit SpirvModule(std::span<const Word> words);
  std::vector<Word> words() const;

  // Replaces each instruction for which `edit` gives any. Returns how many it replaced.
  int rewrite(const std::function<Instructions(const Instruction&)>& edit);

  // An OpNop if the id is not known.
  const Instruction& definition(Id id) const;
  Id type_of(Id value) const { return definition(value).operands.at(0); }
  Numeric numeric(Id type) const;
  bool points_into(Id pointer, spv::StorageClass storage) const;

  Id new_id() { return header_.at(3)++; }
  Id bool_type();
  Id standard_functions() const;
  // For a vector type, every component has that value.
  Id constant(Id type, double value);

private:
  std::vector<Word> header_;
  Instructions declarations_;
  Instructions functions_;
  std::map<Id, Instruction> definitions_;
};

// The words from the first function on. llama.cpp patches only what comes before them.
std::span<const Word> function_words(std::span<const Word> words);

}  // namespace gfxcheck::faults
