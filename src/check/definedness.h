// Follows undefined values through one core's memories. Computing on them is no fault; only where they end up can be.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "check/context.h"
#include "check/cube_bits.h"
#include "check/cube_product.h"
#include "check/undefined_bits.h"
#include "isa/instruction.h"
#include "isa/memory.h"

namespace belay::check {

// The values that the instruction is about to read; some results are defined or not according to them.
struct LocalValues {
  const uint8_t* unified;
  const uint8_t* registers;
  const isa::PerCubeMemory<uint8_t*>* cube;  // null pointers until the first instruction that uses one has run
  // No check follows a value through the scalar unit. So the run may try another in its place.
  std::function<void(const UndefinedScalar&)> on_undefined_scalar;
  bool tries_other_values;
};

class Definedness {
 public:
  Definedness(Context& context, LocalValues values);

  // `global` comes with the taints of a source in global memory, and leaves with those of a destination there.
  void read(const isa::Instruction& instruction, Taints& global);

  const UndefinedBits& bits() const { return bits_; }

  // The fast path, in which a Range is of bytes of UB. If all sources have values, then so have the results.
  bool has_values(Range bytes) const { return !bits_.any({8 * bytes.begin, 8 * bytes.end}); }
  void note_computed(Range bytes, bool is_constant) { bits_.define({8 * bytes.begin, 8 * bytes.end}, is_constant); }
  void note_computed(const isa::Operand& dst, bool is_constant) { define(dst, is_constant); }
  void note_undefined(Range bytes, OriginId origin) { bits_.spoil({8 * bytes.begin, 8 * bytes.end}, origin); }
  // Of the only source, for a load that follows its value further by itself.
  const Taints& taints_of(const isa::Instruction& load) {
    instruction_ = &load;
    collect(load.inputs[0], found_);
    return found_;
  }

  // After the instruction, which has a domain, has been read.
  void mark_out_of_range(const isa::Instruction& instruction);

  void note_allocated(isa::Space space, Range bytes);
  void note_delivered(const isa::Operand& dst, const Taints& taints) { write(dst, taints); }
  void note_exposed(isa::Space space, Range bytes);
  void note_lost_tail(const isa::Operand& lost, const char* api, SourceLocation where);
  void note_spoilt(Range bytes, const BreachPtr& breach);
  // All that the instruction has computed.
  void note_spoilt(const isa::Instruction& instruction, const BreachPtr& breach);
  // What no check follows any further must not have been spoilt by a breach. `where` uses it as `use` says.
  void require_unspoilt(const isa::Operand& src, SourceLocation where, const char* use);
  bool is_defined(const isa::Operand& src);

  Origins origins;

 private:
  static constexpr int kBreachGravity = 2;  // above 1 for an undefined value, and 0 for one that is likely harmless

  // definedness.cpp: operands, and the instructions that move bytes.
  uint64_t first_bit(const isa::Operand& operand) const;
  void collect(const isa::Operand& src, Taints& taints);
  void collect_overrun(const isa::Operand& src, const BreachPtr& breach, Taints& taints);
  int gravity_of(const Taint& taint) const;
  void define(const isa::Operand& dst, bool is_constant = false);
  void spoil(const isa::Operand& dst, Taint taint);
  void write(const isa::Operand& dst, const Taints& taints, bool is_constant = false);
  OriginId origin_here(Origin::Kind kind, const isa::Operand& operand, Range addresses, bool is_doubtful = false);
  void copy(Taints& global);
  void pad(const isa::Operand& dst, uint64_t data_bytes);
  bool pad_as_first_row(const isa::Operand& dst, uint64_t data_bytes);
  bool has_only_spare_bytes_undefined(const isa::Operand& src, const isa::Operand& dst);
  void use_as_scalar(const isa::Operand& src);

  // definedness_cube.cpp: the instructions that use the cube's memories.
  void cube(Taints& global);
  Taints spread_by_cube(MmadTaints& inputs);

  // definedness_vector.cpp: the vector unit's instructions.
  void compute();
  void lanewise();
  void drop_unused(const isa::Operand& src, Taints& taints);
  void reduce();
  void permute();
  void gather();
  void scatter();
  void gather_mask();
  void by_rows(std::span<const isa::Operand> sources);
  uint64_t value_of(const isa::Operand& operand, uint64_t lane) const;
  Range bits_of_lane(const isa::Operand& operand, uint64_t lane) const;
  bool may_be_undefined(const isa::Operand& src, Range bits) const;
  OriginId origin_in(const isa::Operand& src, Range bits);

  Context& context_;
  LocalValues values_;
  UndefinedBits bits_;  // of UB, and then of the registers
  CubeBits cube_{context_.soc.core(), context_.fast_path};
  uint64_t stray_stretches_ = 0;  // that mark_out_of_range() has marked

  // Of the instruction in hand. The lists are members only to keep their memory.
  const isa::Instruction* instruction_ = nullptr;
  Taints found_;
  Taints results_;
};

}  // namespace belay::check
