// The checker's fast path, for the vector unit's common instructions.
//
// It reports nothing. It asks each rule whether the hulls of the operands already show that all is well, and leaves a
// rule that cannot tell to look at the instruction in full.
#include "check/checker.h"
#include "check/overlap.h"
#include "isa/support.h"

namespace belay::check {
namespace {

struct Reach {
  Range hull;
  bool is_dense;
};

Reach reach_of(const isa::Instruction& instruction, const isa::Operand& operand) {
  if (instruction.dense_lanes == 0) return {hull_of(operand), operand.is_dense()};
  return {{operand.address, operand.address + instruction.dense_lanes * operand.lane_bits / 8}, true};
}

}  // namespace

bool Checker::is_freed(const isa::Operand& operand) const {
  for (const isa::event::Freed& freed : freed_) {
    if (freed.address == operand.buffer.begin) return true;
  }
  return false;
}

bool Checker::read_quickly(const isa::Instruction& instruction) {
  using isa::Space;
  const isa::OpcodeRow& row = isa::row_of(instruction.opcode);
  const bool is_lanewise = row.family == isa::Family::kLanewise;
  if (!is_lanewise && row.family != isa::Family::kReduction && row.spread != isa::Spread::kBlock) return false;
  if (!isa::is_supported(instruction, context_.soc.arch())) return false;

  const isa::Operand& result = instruction.outputs[0];
  const Reach written = reach_of(instruction, result);
  const auto is_usable = [&](const isa::Operand& operand, Range hull) {
    return operand.space == Space::kUnified && bounds_.is_well_placed(operand, hull) && !is_freed(operand);
  };
  if (!is_usable(result, written.hull)) return false;
  bool is_ordered = races_.is_clear_for_vector(written.hull, true);
  bool is_apart = true;
  bool is_defined = instruction.outputs.size() == 1;
  for (const isa::Operand& dst : instruction.outputs.subspan(1)) {
    if (dst.space == Space::kRegister) continue;
    const Range hull = hull_of(dst);
    if (!is_usable(dst, hull)) return false;
    is_ordered = false;
  }
  for (const isa::Operand& src : instruction.inputs) {
    if (src.space == Space::kImmediate) continue;
    const Reach read = reach_of(instruction, src);
    if (!is_usable(src, read.hull)) return false;
    is_ordered = is_ordered && races_.is_clear_for_vector(read.hull, false);
    is_defined = is_defined && definedness_.is_defined(read.hull);
    const bool is_in_place = is_lanewise && read.is_dense && written.is_dense && read.hull == written.hull &&
                             src.lane_bits == result.lane_bits;
    is_apart = is_apart && (is_in_place || !read.hull.meets(written.hull));
  }
  if (!is_on()) return true;

  if (!is_apart) check_overlap(context_, instruction);
  if (is_ordered) {
    const Stamp stamp = races_.stamp_of(instruction);
    const auto record = [&](const isa::Operand& operand, Reach reach, bool writes) {
      AccessLog& log = races_.log_of(Space::kUnified, isa::Pipe::kVector, writes);
      reach.is_dense ? log.add(reach.hull, stamp) : log.add(operand, stamp);
    };
    for (const isa::Operand& src : instruction.inputs) {
      if (src.space == Space::kUnified) record(src, reach_of(instruction, src), false);
    }
    record(result, written, true);
  } else {
    races_.read(instruction);
  }
  if (is_defined && written.is_dense) {
    definedness_.note_computed(written.hull, row.spread == isa::Spread::kConstant);
  } else {
    taints_.clear();
    definedness_.read(instruction, taints_);
  }
  return true;
}

}  // namespace belay::check
