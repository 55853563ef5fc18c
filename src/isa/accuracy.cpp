#include "isa/accuracy.h"

#include <algorithm>
#include <limits>

#include "isa/instruction.h"

namespace belay::isa {
namespace {

constexpr Accuracy kSame = Accuracy::kExact;
using Accuracy::kCoarse, Accuracy::kEstimate, Accuracy::kLastPlace;

struct AccuracyRow {
  Opcode opcode;
  arch::PerArch<Accuracy> accuracy;  // for floating types
};

// Published runs show the estimates on A2. The older chips' pages only say that the two calls miss the usual tolerance.
// clang-format off
constexpr AccuracyRow kInexact[] = {
    //                      910A        310P        910B, A3    310B        950
    {Opcode::kDiv,        {kSame,      kSame,      kSame,      kSame,      kLastPlace}},
    {Opcode::kSqrt,       {kSame,      kSame,      kSame,      kSame,      kLastPlace}},
    {Opcode::kExp,        {kLastPlace, kLastPlace, kLastPlace, kLastPlace, kLastPlace}},
    {Opcode::kLn,         {kLastPlace, kLastPlace, kLastPlace, kLastPlace, kLastPlace}},
    {Opcode::kRsqrt,      {kCoarse,    kCoarse,    kEstimate,  kCoarse,    kLastPlace}},
    {Opcode::kReciprocal, {kCoarse,    kCoarse,    kEstimate,  kCoarse,    kLastPlace}},
    {Opcode::kMmad,       {kLastPlace, kLastPlace, kLastPlace, kLastPlace, kLastPlace}},
};
// clang-format on

constexpr float kNoLimit = std::numeric_limits<float>::infinity();
constexpr float kTiniest = std::numeric_limits<float>::denorm_min();

// The appendix says that NaN gives NaN, and that the root of 0 is 0.
constexpr Domain kNonZero{"other than 0", -kNoLimit, kNoLimit, kTiniest, true};
constexpr Domain kPositive{"above 0", 0, kNoLimit, kTiniest, true};
constexpr Domain kNotNegative{"from 0 up", 0, kNoLimit, 0, true};
constexpr Domain kFastInverse{"from 0 to 8.5e37", 0, kLargestForFastInverse, 0, true};

}  // namespace

Accuracy accuracy_of(const Instruction& instruction, arch::Arch arch) {
  if (is_function(instruction.opcode)) return instruction.accuracy;
  return accuracy_of(instruction.opcode, instruction.mode, instruction.outputs[0].type, arch);
}

Accuracy accuracy_of(Opcode opcode, uint8_t mode, DataType type, arch::Arch arch) {
  const auto* row = std::ranges::find(kInexact, opcode, &AccuracyRow::opcode);
  if (row == std::end(kInexact) || !is_floating(type)) return Accuracy::kExact;
  return is_lanewise(opcode) && (mode & kRoundsCorrectly) != 0 ? Accuracy::kExact : row->accuracy[arch];
}

OpcodeSet inexact_opcodes(arch::Arch arch) {
  OpcodeSet set{};
  for (const AccuracyRow& row : kInexact) set[static_cast<size_t>(row.opcode)] = row.accuracy[arch] != Accuracy::kExact;
  set[static_cast<size_t>(Opcode::kMapLanes)] = set[static_cast<size_t>(Opcode::kMapRows)] = true;
  return set;
}

const Domain* domain_of(Opcode opcode, uint8_t mode) {
  switch (opcode) {
    case Opcode::kReciprocal: return &kNonZero;
    case Opcode::kRsqrt: return (mode & kByFastInverse) != 0 ? &kFastInverse : &kPositive;
    case Opcode::kSqrt: return (mode & kByFastInverse) != 0 ? &kFastInverse : &kNotNegative;
    default: return nullptr;
  }
}

}  // namespace belay::isa
