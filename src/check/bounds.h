// Whether operands lie inside their buffers, and start where the chip wants them to.
#pragma once

#include <cstdint>

#include "base/arithmetic.h"
#include "check/context.h"
#include "isa/instruction.h"

namespace belay::check {

// aclrtMalloc rounds a size up to a block and adds one more.
constexpr uint64_t allocated_bytes(uint64_t bytes) { return round_up(bytes, arch::kBlockBytes) + arch::kBlockBytes; }

constexpr const char* kHostMemoryHint =
    "a kernel cannot reach host memory; copy the data into memory from aclrtMalloc, or pass a struct by value";

class Bounds {
 public:
  explicit Bounds(Context& context) : context_(context) {}

  // False if the instruction cannot be executed, so that going on is meaningless.
  bool read(const isa::Instruction& instruction);

  // Whether read() has nothing to say of this operand in UB, which has some lanes.
  bool is_well_placed(const isa::Operand& operand, Range hull) const {
    const Range buffer = extent_of(operand.buffer);
    return hull.begin >= buffer.begin && !hull.empty() && hull.end <= std::min(buffer.end, ub_bytes_) &&
           (hull.begin & (operand.alignment_bytes - 1)) == 0;
  }

  void note_ub_overcommitted() { is_ub_overcommitted_ = true; }

 private:
  bool check_operand(const isa::Instruction& instruction, const isa::Operand& operand, bool writes);
  bool check_local(const isa::Instruction& instruction, const isa::Operand& operand, bool writes);
  bool check_global(const isa::Instruction& instruction, const isa::Operand& operand, bool writes);
  void report_overrun(const isa::Instruction& instruction, const isa::Operand& operand, bool writes);

  Context& context_;
  uint64_t ub_bytes_ = context_.soc.core().ub_bytes;
  bool is_ub_overcommitted_ = false;
};

}  // namespace belay::check
