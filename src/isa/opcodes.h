// All that the readers know about an opcode: one row each, in opcodes.cpp.
//
// To add a lane-wise call, name its opcode in belay/abi/opcode.h, write its row, and declare the call in
// include/ascendc/basic_api. No column has a default, and each reader's switch over a column must cover all its values.
#pragma once

#include <span>
#include <string_view>

#include "arch/features.h"
#include "isa/arithmetic.h"
#include "isa/type_set.h"

namespace belay::isa {

enum class Family : uint8_t {
  kLanewise,       // lane by lane, under the mask
  kReduction,      // many lanes into one
  kRearrangement,  // lanes change places
  kFunction,       // the high-level API, whose arithmetic the instruction carries
  kCopy,           // rows of bytes between memories
  kCube,
  kOrder,  // nothing is computed
};

// The inputs that a lane-wise call makes of its arguments.
enum class Sources : uint8_t {
  kOne,
  kTwo,
  kTwoFolding,  // and the destination may be the second, with a repeat stride of 0
  kShift,       // a tensor, and a distance that is the same for all lanes
  kTwoThenDst,
  kDstBetween,
  kTwoThenScale,  // that of SetDeqScale
  kOwn,           // not made by kernel::lanewise; instruction.h lists them
};

// What executes it.
enum class Loop : uint8_t {
  kLanes,  // by the row's arithmetic
  kReduce,
  kPermute,
  kBroadcast,
  kGather,
  kScatter,
  kGatherMask,
  kSort32,
  kMergeSort,
  kFunction,
  kSpoil,
  kCopy,
  kCopyBlocks,
  kFillRows,
  kWiden,
  kTransposeFractals,
  kUnfold,
  kMmad,
  kFixpipe,
  kNone,
};

// Which results an undefined bit of a source spoils.
enum class Spread : uint8_t {
  kLane,
  kConstant,    // none; the result is a filler
  kBit,         // the same bit alone
  kAnd,         // that bit, unless the other source has a 0 there
  kOr,          // or a 1
  kDifference,  // its lane, unless it is taken from itself
  kProduct,     // its lane, unless the other factor is 0
  kChosen,      // its lane, if the selector takes it
  kGroup,       // the result of its pair, block, repeat or tensor
  kPermuted,
  kBlock,
  kGathered,
  kScattered,
  kKept,
  kRow,
  kSorted,
  kMerged,
  kAll,    // the results are undefined whatever the sources are
  kBytes,  // they move with the bytes, or with the cube's fractals
};

// The vector unit's cycles on A2 and A3.
struct Cost {
  enum class Per : uint8_t {
    kRepeat,
    kRepeatLane,    // each lane of each repeat, active or not
    kSourceRepeat,  // of the last source
    kHalfRepeat,    // the same for 16-bit types; a repeat of any other takes one cycle
    kTreeRepeat,    // each repeat of the source, and one more for their results
    kOffset,
    kResult,
    kPackedRepeat,  // each 256 bytes of the result, or part of them
    kBytes,         // each 256 bytes of all the results
    kFormulaStep,   // each 256 bytes of the widest operand, for each step of a high-level call
  };

  Per per;
  double cycles = 1;
};

// Dtypes, or rounding modes, as the API pages list them.
struct Support {
  // The 910A's pages are not followed: it is given the 910B's sets.
  constexpr Support(uint64_t on_2201, uint64_t on_3002, uint64_t on_2002, uint64_t more_on_3510 = 0,
                    uint64_t missing_on_3510 = 0)
      : taken(on_2201, on_2002, on_2201, on_3002, on_2201 | more_on_3510), missing(0, 0, 0, 0, missing_on_3510) {}

  arch::PerArch<uint64_t> taken;
  arch::PerArch<uint64_t> missing;  // the chip has these, and Belay does not
};

struct Conversion {
  DataType from;
  DataType to;
  Support modes;  // of CastMode
};

struct Types {
  Support same;  // where the source and the destination have one type
  std::span<const Conversion> conversions;
};

struct OpcodeRow {
  constexpr OpcodeRow(Opcode opcode, std::string_view calls, Sources sources, const Types& types,
                      const Arithmetic& arithmetic, Spread spread, Cost cost)
      : OpcodeRow(opcode, calls, Family::kLanewise, types, Loop::kLanes, spread, cost) {
    this->sources = sources;
    this->arithmetic = arithmetic;
  }
  constexpr OpcodeRow(Opcode opcode, std::string_view calls, Family family, const Types& types, Loop loop,
                      Spread spread, Cost cost)
      : opcode(opcode), family(family), loop(loop), spread(spread), cost(cost), types(types), calls(calls) {}

  Opcode opcode;
  Family family;
  Sources sources = Sources::kOwn;
  Loop loop;
  Spread spread;
  Cost cost;
  std::optional<Arithmetic> arithmetic;  // of the lane-wise ones
  Types types;
  std::string_view calls;  // those whose dtypes the row decides, between spaces; with none, any dtype will do
};

extern const std::array<OpcodeRow, static_cast<size_t>(Opcode::kEnd)> kOpcodes;

// Compare takes these too: for equality, and against a scalar.
extern const Support kEqualityTypes;
extern const Support kScalarComparisonTypes;
extern const Support kAtomicTypes;

inline const OpcodeRow& row_of(Opcode opcode) { return kOpcodes[static_cast<size_t>(opcode)]; }

inline bool is_lanewise(Opcode opcode) { return row_of(opcode).family == Family::kLanewise; }
inline bool is_reduction(Opcode opcode) { return row_of(opcode).family == Family::kReduction; }
inline bool is_function(Opcode opcode) { return row_of(opcode).family == Family::kFunction; }
inline bool is_copy(Opcode opcode) { return row_of(opcode).family == Family::kCopy; }
inline bool is_cube(Opcode opcode) { return row_of(opcode).family == Family::kCube; }

}  // namespace belay::isa
