// How far the pages vouch for a call's results: how exact they are, and for which values of its sources.
#pragma once

#include <array>
#include <cstdint>

#include "arch/features.h"
#include "belay/abi/data_type.h"
#include "belay/abi/opcode.h"

namespace belay::isa {

struct Instruction;

enum class Accuracy : uint8_t {
  kExact,       // the pages fix every bit
  kLastPlace,   // they allow the last bit to differ, or leave the order of a sum open
  kFormula,     // they give no steps, so Belay rounds the exact formula where the chip approximates it
  kCoarse,      // they say that the chip is less exact than the usual tolerance, but not by how much
  kEstimate,    // Belay has the chip's bits, and only 8 of them are right
  kClock,       // a time, for which Belay has a count of instructions
  kUnreliable,  // the page says that the chip's value is not the right one
};

Accuracy accuracy_of(const Instruction& instruction, arch::Arch arch);
// Of a basic call, by the type of its result.
Accuracy accuracy_of(Opcode opcode, uint8_t mode, DataType type, arch::Arch arch);

// A quick test before that: an instruction is exact unless its opcode is in the set.
using OpcodeSet = std::array<bool, static_cast<size_t>(Opcode::kEnd)>;
OpcodeSet inexact_opcodes(arch::Arch arch);

// The values for which a call's page promises a result.
struct Domain {
  const char* text;  // such as "from -1 to 1"
  float lowest;
  float highest;
  float least_size = 0;
  bool has_nan = false;
  uint8_t sources = 1;  // a bit for each input that it holds for
};

constexpr float kLargestForFastInverse = 0x1p126F;

// Of a basic call; null if it has none.
const Domain* domain_of(Opcode opcode, uint8_t mode);

}  // namespace belay::isa
