// The arithmetic of a lane-wise instruction, on packed lanes.
#pragma once

#include <array>
#include <cstdint>

#include "exec/operands.h"

namespace belay::exec {

constexpr size_t kMaxSources = 3;
constexpr size_t kChunkLanes = 512;  // a few arrays of this many fit the first-level cache

struct alignas(64) Chunk {
  uint8_t bytes[kChunkLanes * sizeof(uint64_t)];
};

using Sources = std::array<const uint8_t*, kMaxSources>;

// What the arithmetic needs to know of an instruction.
struct Calculation {
  static Calculation of(const Instruction& instruction);

  Opcode opcode;
  uint8_t mode;
  DataType result_type;
  uint8_t source_count;
  std::array<DataType, kMaxSources> source_types;
  bool is_vector_units = true;
};

class Calculator {
 public:
  Calculator(const Calculation& calculation, const NumberRules& rules);
  Calculator(const Instruction& instruction, const NumberRules& rules)
      : Calculator(Calculation::of(instruction), rules) {}

  // At most kChunkLanes.
  void compute(uint8_t* dst, const Sources& sources, uint64_t first_lane, size_t count);

 private:
  DataType choose_work_type() const;
  const uint8_t* source(const Sources& sources, size_t index, size_t count);
  void flush(uint8_t* dst, const uint8_t* src, size_t count) const;
  void take_step(isa::Operation operation, uint8_t* dst, const uint8_t* a, const uint8_t* b, size_t count) const;
  void take_fast_inverse(uint8_t* dst, const uint8_t* src, size_t count) const;
  void evaluate(uint8_t* dst, const Sources& sources, size_t count);
  void compare(uint8_t* bits, const Sources& sources, size_t count);
  void cast(uint8_t* dst, const uint8_t* src, size_t count) const;
  void cast_to_narrow(uint8_t* dst, const uint8_t* src, size_t count) const;
  void count_up(uint8_t* dst, const uint8_t* start, uint64_t first_lane, size_t count) const;

  Calculation calculation_;
  const NumberRules& rules_;
  const isa::Arithmetic& arithmetic_;
  DataType source_type_;
  DataType result_type_;
  bool is_plain_;  // each step is its operation and no more
  bool fuses_;
  bool flushes_;
  DataType work_type_;  // that each step rounds to
  std::array<Chunk, kMaxSources> wide_;
};

}  // namespace belay::exec
