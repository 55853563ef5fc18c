#include "isa/support.h"

#include <fmt/format.h>

#include <vector>

#include "base/text.h"
#include "isa/type_set.h"

namespace belay::isa {
namespace {

using enum DataType;
using enum Opcode;

constexpr TypeSet kPlain = kFloats | kIntegers;
constexpr TypeSet kMovable = kPlain | kBrain;
constexpr TypeSet kComplex = set_of(kComplex32, kComplex64);
constexpr TypeSet kAnyType = ~TypeSet{0};

// Of types, or of rounding modes.
struct Sets {
  uint64_t on_2201;
  uint64_t on_3002;
  uint64_t on_2002;
  uint64_t more_on_3510 = 0;
  TypeSet missing_on_3510 = 0;  // the chip has these, and Belay does not

  uint64_t on(arch::Arch arch) const {
    switch (arch) {
      case arch::Arch::k3002: return on_3002;
      case arch::Arch::k2002: return on_2002;
      case arch::Arch::k3510: return on_2201 | more_on_3510;
      default: return on_2201;
    }
  }
};

constexpr Sets everywhere(uint64_t set, uint64_t more_on_3510 = 0, TypeSet missing_on_3510 = 0) {
  return {set, set, set, more_on_3510, missing_on_3510};
}

constexpr Sets only_on_3510(uint64_t set) { return {0, 0, 0, set}; }

// For operations whose source and destination have one type.
Sets same_type_sets(const Instruction& instruction) {
  switch (instruction.opcode) {
    case kMove: return {kMovable, kMovable, 0, kNumbers};
    case kFill: return everywhere(kMovable, kNumbers | kComplex | set_of(kBool));
    case kBroadcastBlocks: return {kMovable, kMovable, kPlain, kLongs, kBytes};
    case kGatherMask: return {kMovable, kMovable, kPlain, 0, kBytes};
    case kIndex: return everywhere(kSigned, set_of(kInt8, kInt64));
    case kAdd:
    case kSub: return everywhere(kSigned, kNumbers, kComplex);
    case kMul: return everywhere(kSigned, kNumbers & ~kBytes, kComplex);
    case kDiv: return everywhere(kFloats, kIntegers | kLongs, kComplex);
    case kMax:
    case kMin: return everywhere(kSigned, kNumbers);
    case kAnd:
    case kOr: return everywhere(kWords, kAllIntegers);
    case kNot: return everywhere(kWords, kAllIntegers, kFloats);
    case kShiftLeft:
    case kShiftRight: return {kIntegers, kIntegers, 0, kAllIntegers};
    case kAbs: return {kFloats, kFloats | set_of(kInt16), kFloats, kSigned | set_of(kInt8, kInt64), kComplex};
    case kRelu: return everywhere(kFloats | set_of(kInt32), set_of(kInt64));
    case kAddRelu:
    case kSubRelu: return {kFloats | set_of(kInt16), kFloats, kFloats | set_of(kInt16), kLongs};
    case kMulAddDst: return {kFloats, kFloats | kIntegers, kFloats, kLongs};
    case kMulAddRelu: return everywhere(kFloats, kLongs);
    case kAxpy:
    case kFusedMulAdd: return everywhere(kFloats, kLongs | kBrain);
    case kCompare: {
      const bool equality = static_cast<Comparison>(instruction.mode) == Comparison::kEqual;
      const bool with_scalar = instruction.inputs[1].space == Space::kImmediate;
      return {kFloats | (equality ? set_of(kInt32) : 0), kFloats | (with_scalar ? kIntegers : 0), kFloats, kNumbers,
              set_of(kFloat64)};
    }
    case kSelect: return everywhere(kFloats, kNumbers | kComplex);
    case kReduceRepeats: return everywhere(kFloats, 0, kIntegers);
    case kReduceAll: return everywhere(kFloats, 0, kIntegers | kLongs);
    case kGather: return {kMovable, kPlain | kBytes, kPlain, kNumbers};
    case kGatherBlocks: return {set_of(kUint16, kUint32), kMovable | kBytes | set_of(kInt64), 0, kNumbers};
    case kScatter: return {0, kPlain | kBytes, kFloats | set_of(kUint16, kUint32), kNumbers};
    case kSort32:
    case kMergeSort: return {kFloats, kFloats, 0};
    case kPermute: return everywhere(kAnyType);
    case kAddReluCast:
    case kSubReluCast:
    case kMulCast:
    case kAddDeqRelu: return everywhere(0);
    default: return everywhere(kFloats);
  }
}

constexpr uint64_t kRounded =
    set_of(CastMode::kRint, CastMode::kFloor, CastMode::kCeil, CastMode::kRound, CastMode::kTrunc);
constexpr uint64_t kExact = set_of(CastMode::kNone);
constexpr uint64_t kEither = kRounded | kExact;
constexpr uint64_t kToOdd = set_of(CastMode::kOdd);

struct Conversion {
  Opcode opcode;
  DataType from;
  DataType to;
  Sets modes = everywhere(kExact);
};

// The 950's page leaves out a few CAST_NONE that arch 2201 takes; they are let through. The 310P's has float to int64
// where its operators cast float to int32.
constexpr Conversion kConversions[] = {
    {kCast, kFloat16, kFloat32},
    {kCast, kFloat32, kFloat16, {kEither | kToOdd, kEither | kToOdd, kExact | kToOdd}},
    {kCast, kBfloat16, kFloat32, {kExact, kExact, 0}},
    {kCast, kFloat32, kBfloat16, {kRounded, kRounded, 0}},
    {kCast, kInt4, kFloat16, {kExact, 0, 0}},
    {kCast, kInt8, kFloat16},
    {kCast, kUint8, kFloat16},
    {kCast, kInt16, kFloat16, {kEither, kEither, kExact}},
    {kCast, kInt16, kFloat32, {kExact, kExact, 0}},
    {kCast, kFloat16, kInt4, {kEither, 0, kExact}},
    {kCast, kFloat16, kInt8, {kEither, kEither, kEither & ~set_of(CastMode::kRint)}},
    {kCast, kFloat16, kUint8, {kEither, kEither, kEither & ~set_of(CastMode::kRint)}},
    {kCast, kFloat16, kInt16, {kRounded, kRounded, set_of(CastMode::kRint)}},
    {kCast, kFloat16, kInt32, everywhere(kRounded)},
    {kCast, kBfloat16, kInt32, {kRounded, kRounded, 0}},
    {kCast, kInt32, kInt16},
    {kCast, kInt32, kFloat16, everywhere(kAnyType)},  // scaled by SetDeqScale; the mode has no effect
    {kCast, kInt32, kFloat32, {kEither, kEither, kExact}},
    {kCast, kInt32, kInt64, {kExact, kExact, 0}},
    {kCast, kFloat32, kInt16, {kRounded, kRounded, 0}},
    {kCast, kFloat32, kInt32, everywhere(kRounded)},
    {kCast, kFloat32, kFloat32, {kRounded, kRounded, 0}},
    {kCast, kFloat32, kInt64, everywhere(kRounded)},
    {kCast, kInt64, kInt32, {kExact, kExact, 0}},
    {kCast, kInt64, kFloat32, {kRounded, kRounded, 0}},
    {kCast, kInt4, kInt16, only_on_3510(kExact)},
    {kCast, kInt4, kBfloat16, only_on_3510(kExact)},
    {kCast, kInt8, kInt16, only_on_3510(kExact)},
    {kCast, kInt8, kInt32, only_on_3510(kExact)},
    {kCast, kUint8, kUint16, only_on_3510(kExact)},
    {kCast, kUint8, kUint32, only_on_3510(kExact)},
    {kCast, kInt16, kInt4, only_on_3510(kExact)},
    {kCast, kInt16, kUint8, only_on_3510(kExact)},
    {kCast, kInt16, kInt32, only_on_3510(kExact)},
    {kCast, kInt16, kUint32, only_on_3510(kExact)},
    {kCast, kUint16, kUint8, only_on_3510(kExact)},
    {kCast, kUint16, kUint32, only_on_3510(kExact)},
    {kCast, kFloat16, kBfloat16, only_on_3510(kRounded)},
    {kCast, kBfloat16, kFloat16, only_on_3510(kRounded)},
    {kCast, kInt32, kUint8, only_on_3510(kExact)},
    {kCast, kInt32, kUint16, only_on_3510(kExact)},
    {kCast, kUint32, kUint8, only_on_3510(kExact)},
    {kCast, kUint32, kInt16, only_on_3510(kExact)},
    {kCast, kUint32, kUint16, only_on_3510(kExact)},
    {kCast, kFloat64, kBfloat16, only_on_3510(kRounded)},
    {kCast, kFloat64, kFloat32, only_on_3510(kRounded)},
    {kCast, kFloat64, kInt32, only_on_3510(set_of(CastMode::kTrunc))},
    {kCast, kFloat64, kInt64, only_on_3510(set_of(CastMode::kTrunc))},
    {kAddReluCast, kFloat16, kInt8},
    {kAddReluCast, kInt16, kInt8, {kExact, 0, kExact}},
    {kAddReluCast, kFloat32, kFloat16},
    {kAddReluCast, kInt64, kInt32, only_on_3510(kExact)},
    {kSubReluCast, kFloat16, kInt8},
    {kSubReluCast, kInt16, kInt8, {kExact, 0, kExact}},
    {kSubReluCast, kFloat32, kFloat16},
    {kSubReluCast, kInt64, kInt32, only_on_3510(kExact)},
    {kMulCast, kFloat16, kInt8},
    {kMulCast, kFloat16, kUint8},
    {kMulCast, kInt64, kInt32, only_on_3510(kExact)},
    {kAddDeqRelu, kInt32, kFloat16, {kExact, 0, kExact}},
    {kAxpy, kFloat16, kFloat32},
    {kMulAddDst, kFloat16, kFloat32, {kExact, 0, kExact}},
};

std::string not_in_belay(std::string_view types) { return fmt::format("{} in Belay, although the chip has it", types); }

std::optional<std::string> why_not_for(const Sets& sets, DataType type, arch::Arch arch) {
  if (arch == arch::Arch::k3510 && (sets.missing_on_3510 & set_of(type)) != 0)
    return not_in_belay(fmt::format("for {}", name_of(type)));
  return why_not_in(sets.on(arch), type);
}

std::optional<std::string> why_no_conversion(const Instruction& instruction, DataType from, DataType to,
                                             arch::Arch arch) {
  constexpr std::string_view kModeNames[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                             "CAST_ROUND", "CAST_TRUNC", "CAST_ODD",   "CAST_HYBRID"};
  std::vector<std::string> choices;
  for (const Conversion& row : kConversions) {
    if (row.opcode != instruction.opcode || row.from != from || row.to != to) continue;
    const uint64_t modes = row.modes.on(arch);
    if (modes == 0) break;
    if ((modes >> instruction.mode % 8 & 1) != 0) return std::nullopt;
    for (size_t mode = 0; mode < std::size(kModeNames); ++mode) {
      if ((modes >> mode & 1) != 0) choices.emplace_back(kModeNames[mode]);
    }
    return fmt::format("from {} to {} with {}; it takes {}", name_of(from), name_of(to),
                       kModeNames[instruction.mode % 8], list_or_none(choices));
  }
  const bool is_missing = instruction.opcode == kCast
                              ? (kComplex & set_of(from)) != 0 || (from == kInt64 && to == kFloat64)
                              : from == kInt64 && to == kFloat32;
  if (arch == arch::Arch::k3510 && is_missing)
    return not_in_belay(fmt::format("from {} to {}", name_of(from), name_of(to)));
  for (const Conversion& row : kConversions) {
    if (row.opcode == instruction.opcode && row.from == from && row.modes.on(arch) != 0) {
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
  if (!is_lanewise(opcode) || opcode == kSelect) return why_not_for(same_type_sets(instruction), to, arch);
  const DataType from = instruction.inputs[0].type;
  const Sets same_types = same_type_sets(instruction);
  const bool converts = opcode != kCompare && (opcode == kCast || from != to || same_types.on(arch) == 0);
  return converts ? why_no_conversion(instruction, from, to, arch) : why_not_for(same_types, from, arch);
}

std::optional<std::string> why_not_atomic(DataType type, arch::Arch arch) {
  const Sets sets{kSigned | set_of(kInt8, kBfloat16), kSigned, kFloats | set_of(kInt16)};
  return why_not_in(sets.on(arch), type);
}

}  // namespace belay::isa
