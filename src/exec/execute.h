// The reader that gives an instruction its effect on memory.
#pragma once

#include <cstdint>

#include "exec/number_rules.h"
#include "isa/instruction.h"
#include "isa/memory.h"

namespace belay::exec {

// Stands for memory that holds nothing in particular. As a number it is finite, and large enough to spoil a result.
constexpr uint8_t kUndefinedByte = 0x5A;

// A core's way to global memory, which other cores share.
class GlobalPort {
 public:
  virtual ~GlobalPort() = default;
  virtual void read(uint64_t address, uint8_t* into, uint64_t bytes) = 0;
  // The bytes themselves, for reading before the next instruction; null unless all lie inside one allocation.
  virtual const uint8_t* borrow(uint64_t address, uint64_t bytes) = 0;
  virtual void write(uint64_t address, const uint8_t* from, uint64_t bytes, isa::Reduction atomic, DataType type) = 0;
  // The same as a write() for each repeat of `dst`, which is rows of bytes.
  virtual void write_rows(const isa::Operand& dst, const uint8_t* from, uint64_t from_pitch_bytes,
                          isa::Reduction atomic, DataType type) = 0;

  bool saturates_atomics = false;  // of half and bfloat16, in the writes from now on
};

struct Memories {
  uint8_t* unified;
  uint8_t* registers;
  GlobalPort* global;
  const isa::PerCubeMemory<uint8_t*>* cube = nullptr;
  bool fast_path = true;  // whether operands may be used where they lie, instead of through a copy of each repeat
  NumberRules rules;
};

// The instruction's types must be supported, and its local operands must lie inside their memories.
void execute(const isa::Instruction& instruction, const Memories& memories);

// Between memories that do not overlap.
void copy_rows(uint8_t* to, uint64_t to_pitch_bytes, const uint8_t* from, uint64_t from_pitch_bytes, uint64_t rows,
               uint64_t bytes);

// target = target (reduction) values, as an atomic store does it.
void accumulate(isa::Reduction reduction, DataType type, uint8_t* target, const uint8_t* values, uint64_t bytes,
                bool saturates);

}  // namespace belay::exec
