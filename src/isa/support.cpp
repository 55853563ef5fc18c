#include "isa/support.h"

#include <fmt/format.h>

#include <vector>

#include "base/text.h"
#include "isa/type_set.h"

namespace belay::isa {
namespace {

using enum DataType;
using enum Opcode;

constexpr uint64_t kMovable = kFloats | kIntegers | set_of(kBfloat16);
constexpr uint64_t kAnyType = ~uint64_t{0};

struct TypeSets {
  uint64_t on_2201;
  uint64_t on_3002;

  uint64_t on(arch::Arch arch) const { return arch == arch::Arch::k3002 ? on_3002 : on_2201; }
};

// For operations whose source and destination have one type.
TypeSets same_type_sets(const Instruction& instruction) {
  switch (instruction.opcode) {
    case kMove:
    case kFill:
    case kBroadcastBlocks:
    case kGatherMask: return {kMovable, kMovable};
    case kIndex:
    case kAdd:
    case kSub:
    case kMul:
    case kMax:
    case kMin: return {kSigned, kSigned};
    case kAnd:
    case kOr:
    case kNot: return {kWords, kWords};
    case kShiftLeft:
    case kShiftRight: return {kIntegers, kIntegers};
    case kAbs: return {kFloats, kFloats | set_of(kInt16)};
    case kRelu: return {kFloats | set_of(kInt32), kFloats | set_of(kInt32)};
    case kAddRelu:
    case kSubRelu: return {kFloats | set_of(kInt16), kFloats};
    case kMulAddDst: return {kFloats, kFloats | kIntegers};
    case kCompare: {
      const bool equality = static_cast<Comparison>(instruction.mode) == Comparison::kEqual;
      const bool with_scalar = instruction.inputs[1].space == Space::kImmediate;
      return {kFloats | (equality ? set_of(kInt32) : 0), kFloats | (with_scalar ? kIntegers : 0)};
    }

    case kGather: return {kMovable, kFloats | kIntegers | kBytes};
    case kGatherBlocks: return {set_of(kUint16, kUint32), kMovable | kBytes | set_of(kInt64)};
    case kScatter: return {0, kFloats | kIntegers | kBytes};
    case kPermute: return {kAnyType, kAnyType};
    case kAddReluCast:
    case kSubReluCast:
    case kMulCast:
    case kAddDeqRelu: return {0, 0};
    default: return {kFloats, kFloats};
  }
}

struct Conversion {
  Opcode opcode;
  DataType from;
  DataType to;
  uint64_t modes = set_of(CastMode::kNone);
  bool on_3002 = true;
};

constexpr uint64_t kRounded =
    set_of(CastMode::kRint, CastMode::kFloor, CastMode::kCeil, CastMode::kRound, CastMode::kTrunc);
constexpr uint64_t kExact = set_of(CastMode::kNone);
constexpr uint64_t kEither = kRounded | kExact;

constexpr Conversion kConversions[] = {
    {kCast, kFloat16, kFloat32},
    {kCast, kFloat32, kFloat16, kEither | set_of(CastMode::kOdd)},
    {kCast, kBfloat16, kFloat32},
    {kCast, kFloat32, kBfloat16, kRounded},
    {kCast, kInt4, kFloat16, kExact, false},
    {kCast, kInt8, kFloat16},
    {kCast, kUint8, kFloat16},
    {kCast, kInt16, kFloat16, kEither},
    {kCast, kInt16, kFloat32},
    {kCast, kFloat16, kInt4, kEither, false},
    {kCast, kFloat16, kInt8, kEither},
    {kCast, kFloat16, kUint8, kEither},
    {kCast, kFloat16, kInt16, kRounded},
    {kCast, kFloat16, kInt32, kRounded},
    {kCast, kBfloat16, kInt32, kRounded},
    {kCast, kInt32, kInt16},
    {kCast, kInt32, kFloat16, kAnyType},  // scaled by SetDeqScale; the mode has no effect
    {kCast, kInt32, kFloat32, kEither},
    {kCast, kInt32, kInt64},
    {kCast, kFloat32, kInt16, kRounded},
    {kCast, kFloat32, kInt32, kRounded},
    {kCast, kFloat32, kFloat32, kRounded},
    {kCast, kFloat32, kInt64, kRounded},
    {kCast, kInt64, kInt32},
    {kCast, kInt64, kFloat32, kRounded},
    {kAddReluCast, kFloat16, kInt8},
    {kAddReluCast, kInt16, kInt8, kExact, false},
    {kAddReluCast, kFloat32, kFloat16},
    {kSubReluCast, kFloat16, kInt8},
    {kSubReluCast, kInt16, kInt8, kExact, false},
    {kSubReluCast, kFloat32, kFloat16},
    {kMulCast, kFloat16, kInt8},
    {kMulCast, kFloat16, kUint8},
    {kAddDeqRelu, kInt32, kFloat16, kExact, false},
    {kAxpy, kFloat16, kFloat32},
    {kMulAddDst, kFloat16, kFloat32, kExact, false},
};

std::optional<std::string> why_no_conversion(const Instruction& instruction, DataType from, DataType to,
                                             arch::Arch arch) {
  constexpr std::string_view kModeNames[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                             "CAST_ROUND", "CAST_TRUNC", "CAST_ODD",   "CAST_HYBRID"};
  std::vector<std::string> choices;
  for (const Conversion& row : kConversions) {
    if (row.opcode != instruction.opcode || row.from != from || row.to != to) continue;
    if (arch == arch::Arch::k3002 && !row.on_3002) break;
    if ((row.modes >> instruction.mode % 8 & 1) != 0) return std::nullopt;
    for (size_t mode = 0; mode < std::size(kModeNames); ++mode) {
      if ((row.modes >> mode & 1) != 0) choices.emplace_back(kModeNames[mode]);
    }
    return fmt::format("from {} to {} with {}; it takes {}", name_of(from), name_of(to),
                       kModeNames[instruction.mode % 8], list_or_none(choices));
  }
  for (const Conversion& row : kConversions) {
    if (row.opcode == instruction.opcode && row.from == from && (row.on_3002 || arch != arch::Arch::k3002)) {
      choices.emplace_back(name_of(row.to));
    }
  }
  return fmt::format("from {} to {}; from {} it converts to: {}", name_of(from), name_of(to), name_of(from),
                     list_or_none(choices));
}

}  // namespace

std::optional<std::string> why_not_in(TypeSet types, DataType type) {
  if ((types & set_of(type)) != 0) return std::nullopt;
  if (types == 0) return fmt::format("for {} or any other dtype", name_of(type));
  std::vector<std::string_view> names;
  for (int bit = 0; bit < 64; ++bit) {
    if ((types >> bit & 1) != 0) names.push_back(name_of(static_cast<DataType>(bit)));
  }
  return fmt::format("for {}; it takes {}", name_of(type), fmt::join(names, ", "));
}

std::optional<std::string> why_unsupported(const Instruction& instruction, arch::Arch arch) {
  const Opcode opcode = instruction.opcode;
  if (opcode >= kCopy || is_function(opcode)) return std::nullopt;
  const DataType to = instruction.outputs[0].type;
  if (!is_lanewise(opcode) || opcode == kSelect) return why_not_in(same_type_sets(instruction).on(arch), to);
  const DataType from = instruction.inputs[0].type;
  const uint64_t same_types = same_type_sets(instruction).on(arch);
  const bool converts = opcode != kCompare && (opcode == kCast || from != to || same_types == 0);
  return converts ? why_no_conversion(instruction, from, to, arch) : why_not_in(same_types, from);
}

std::optional<std::string> why_not_atomic(DataType type, arch::Arch arch) {
  const TypeSets sets{kSigned | set_of(kInt8, kBfloat16), kSigned};
  return why_not_in(sets.on(arch), type);
}

}  // namespace belay::isa
