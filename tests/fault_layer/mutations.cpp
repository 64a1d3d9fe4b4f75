#include "mutations.hpp"

#include <sstream>
#include <stdexcept>

#include <spirv/unified1/GLSL.std.450.h>

namespace gfxcheck::faults {
namespace {

using spv::Op;
using spv::StorageClass;

// The instruction under a new id, so that what follows it can take the old one.
Instruction renamed(SpirvModule& module, Instruction instruction) {
  instruction.operands[1] = module.new_id();
  return instruction;
}

bool comes_from_16_bits(const SpirvModule& module, Id value) {
  const auto& [op, operands] = module.definition(value);
  const Numeric type = module.numeric(module.type_of(value));
  const bool converts = op == Op::OpSConvert || op == Op::OpUConvert || op == Op::OpBitcast;
  return (type.bits == 16 && type.components == 1) || (converts && comes_from_16_bits(module, operands[2]));
}

int unpack16(SpirvModule& module) {
  return module.rewrite([&](const Instruction& cast) -> Instructions {
    if (cast.op != Op::OpBitcast) {
      return {};
    }
    const Numeric result = module.numeric(cast.operands[0]);
    if (result.bits != 8 || result.components == 1 || !comes_from_16_bits(module, cast.operands[2])) {
      return {};
    }
    const Instruction right = renamed(module, cast);
    const Id bytes = right.operands[1];
    Instruction wrong{Op::OpVectorShuffle, {cast.operands[0], cast.operands[1], bytes, bytes, 0, 0, 2, 3}};
    wrong.operands.resize(4 + result.components);
    return {right, wrong};
  });
}

bool loads_integer(const SpirvModule& module, const Instruction& load, StorageClass from) {
  if (load.op != Op::OpLoad || !module.points_into(load.operands[2], from)) {
    return false;
  }
  const Numeric type = module.numeric(load.operands[0]);
  return type.bits != 0 && type.bits <= 32 && !type.is_float;
}

int flip_loads(SpirvModule& module, Word bits) {
  return module.rewrite([&](const Instruction& load) -> Instructions {
    if (!loads_integer(module, load, StorageClass::StorageBuffer)) {
      return {};
    }
    const Instruction right = renamed(module, load);
    const Id type = load.operands[0];
    return {right,
            {Op::OpBitwiseXor, {type, load.operands[1], right.operands[1], module.constant(type, bits)}}};
  });
}

Instructions capped(SpirvModule& module, const Instruction& load, Word most) {
  const Instruction right = renamed(module, load);
  const Id type = load.operands[0];
  return {right,
          {Op::OpExtInst,
           {type, load.operands[1], module.standard_functions(), GLSLstd450SMin, right.operands[1],
            module.constant(type, most)}}};
}

int cap_loads(SpirvModule& module, Word most) {
  return module.rewrite([&](const Instruction& load) -> Instructions {
    if (!loads_integer(module, load, StorageClass::StorageBuffer)) {
      return {};
    }
    const Numeric type = module.numeric(load.operands[0]);
    return type.is_signed && type.bits == 32 ? capped(module, load, most) : Instructions();
  });
}

int cap_parameter(SpirvModule& module, Word member, Word most) {
  return module.rewrite([&](const Instruction& load) -> Instructions {
    if (!loads_integer(module, load, StorageClass::PushConstant)) {
      return {};
    }
    const Instruction& index = module.definition(module.definition(load.operands[2]).operands.at(3));
    return index.operands.at(2) == member ? capped(module, load, most) : Instructions();
  });
}

int scale_stores(SpirvModule& module, double factor, Word from, Word every) {
  return module.rewrite([&](const Instruction& store) -> Instructions {
    if (store.op != Op::OpStore || !module.points_into(store.operands[0], StorageClass::StorageBuffer)) {
      return {};
    }
    const Id value = store.operands[1];
    const Id type = module.type_of(value);
    const Numeric kind = module.numeric(type);
    if (!kind.is_float) {
      return {};
    }
    // The chain leads through the buffer's one member to an element.
    const Id index = module.definition(store.operands[0]).operands.at(4);
    const Id index_type = module.type_of(index);
    Instructions code;
    const auto emit = [&](Op op, Id result_type, std::vector<Word> operands) {
      operands.insert(operands.begin(), {result_type, module.new_id()});
      return code.emplace_back(Instruction{op, operands}).operands[1];
    };
    const Id truth = module.bool_type();
    const Id last = module.constant(index_type, every - 1);
    const Id in_turn = emit(Op::OpIEqual, truth, {emit(Op::OpBitwiseAnd, index_type, {index, last}), last});
    const Id in_range = emit(Op::OpUGreaterThanEqual, truth, {index, module.constant(index_type, from)});
    const Id scale = emit(Op::OpSelect, kind.scalar,
                          {emit(Op::OpLogicalAnd, truth, {in_turn, in_range}),
                           module.constant(kind.scalar, factor), module.constant(kind.scalar, 1)});
    Instruction wrong = store;
    wrong.operands[1] =
        emit(kind.components > 1 ? Op::OpVectorTimesScalar : Op::OpFMul, type, {value, scale});
    code.push_back(wrong);
    return code;
  });
}

int swap_operation(SpirvModule& module, const std::string& right, const std::string& wrong) {
  static const std::map<std::string, Op> operations{{"add", Op::OpFAdd},
                                                    {"subtract", Op::OpFSub},
                                                    {"signed-to-float", Op::OpConvertSToF},
                                                    {"unsigned-to-float", Op::OpConvertUToF},
                                                    {"subgroup-add", Op::OpGroupNonUniformFAdd},
                                                    {"subgroup-max", Op::OpGroupNonUniformFMax}};
  static const std::map<std::string, Word> functions{
      {"sin", GLSLstd450Sin},    {"cos", GLSLstd450Cos},   {"exp", GLSLstd450Exp},
      {"exp2", GLSLstd450Exp2},  {"sqrt", GLSLstd450Sqrt}, {"inverse-sqrt", GLSLstd450InverseSqrt},
      {"min", GLSLstd450FMin},   {"max", GLSLstd450FMax},  {"round", GLSLstd450Round},
      {"floor", GLSLstd450Floor}};
  return module.rewrite([&](Instruction instruction) -> Instructions {
    if (operations.contains(right) && instruction.op == operations.at(right)) {
      instruction.op = operations.at(wrong);
      return {instruction};
    }
    if (!operations.contains(right) && instruction.op == Op::OpExtInst &&
        instruction.operands[3] == functions.at(right)) {
      instruction.operands[3] = functions.at(wrong);
      return {instruction};
    }
    return {};
  });
}

template <class T>
T next(std::istream& words) {
  T value{};
  words >> value;
  return value;
}

}  // namespace

int miscompile(SpirvModule& module, const std::string& fault) {
  std::istringstream words(fault);
  words.exceptions(std::ios::failbit);
  const auto kind = next<std::string>(words);
  if (kind == "unpack16") {
    return unpack16(module);
  }
  if (kind == "flip-loads") {
    return flip_loads(module, next<Word>(words));
  }
  if (kind == "cap-loads") {
    return cap_loads(module, next<Word>(words));
  }
  if (kind == "cap-parameter") {
    const auto member = next<Word>(words);
    return cap_parameter(module, member, next<Word>(words));
  }
  if (kind == "scale-stores") {
    const auto factor = next<double>(words);
    const auto from = next<Word>(words);
    return scale_stores(module, factor, from, next<Word>(words));
  }
  if (kind == "swap") {
    const auto right = next<std::string>(words);
    return swap_operation(module, right, next<std::string>(words));
  }
  throw std::invalid_argument("there is no fault " + fault);
}

}  // namespace gfxcheck::faults
