// Whether operands lie inside their buffers, and start where the chip wants them to.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>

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
    return hull.begin >= buffer.begin && !hull.empty() && hull.end <= std::min(buffer.end, plain_ub_bytes_) &&
           (hull.begin & (operand.alignment_bytes - 1)) == 0;
  }

  // Below this, an access inside its buffer breaks no rule.
  uint64_t plain_ub_bytes() const { return plain_ub_bytes_; }

  // From now on, an access by way of this buffer past `limit_address` raises the breach.
  void fence(isa::Space space, Range buffer, uint64_t limit_address, BreachPtr breach);
  void lift_fence(isa::Space space, Range buffer) { fences_.erase({space, buffer.begin, buffer.end}); }
  void lift_fences(const BreachPtr& breach);

 private:
  struct Fence {
    uint64_t limit_address;
    BreachPtr breach;
  };

  // An overrun in UB, by what would make another the same fault.
  struct KnownOverrun {
    SourceLocation where;
    SourceLocation made_at;
    uint64_t end_bytes;
    std::string fault;
  };

  bool crosses_fence(const isa::Instruction& instruction, const isa::Operand& operand, bool writes);
  void report_local_overrun(const isa::Instruction& instruction, const isa::Operand& operand, bool writes,
                            bool is_inside);
  std::string fault_of(KnownOverrun overrun);
  bool check_operand(const isa::Instruction& instruction, const isa::Operand& operand, bool writes);
  bool check_local(const isa::Instruction& instruction, const isa::Operand& operand, bool writes);
  bool check_global(const isa::Instruction& instruction, const isa::Operand& operand, bool writes);
  void report_overrun(const isa::Instruction& instruction, const isa::Operand& operand, bool writes);

  Context& context_;
  uint64_t plain_ub_bytes_ = context_.soc.core().ub_bytes;
  std::map<std::tuple<isa::Space, uint64_t, uint64_t>, Fence> fences_;  // by the buffer's space and bytes
  std::vector<KnownOverrun> known_overruns_;
};

}  // namespace belay::check
