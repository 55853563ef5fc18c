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

template <bool IsDense>
Reach reach_of(const isa::Instruction& instruction, const isa::Operand& operand) {
  if (!IsDense) return {hull_of(operand), operand.is_dense()};
  return {{operand.address, operand.address + instruction.dense_lanes * operand.lane_bits / 8}, true};
}

}  // namespace

inline bool Checker::is_usable(const isa::Operand& operand, Range hull) const {
  for (const isa::event::Freed& freed : freed_) {
    if (freed.address == operand.buffer.begin) return false;
  }
  return operand.space == isa::Space::kUnified && bounds_.is_well_placed(operand, hull);
}

template <bool IsDense>
bool Checker::read_by_hulls(const isa::Instruction& instruction) {
  using isa::Space;
  if (!isa::is_supported(instruction, context_.soc.arch())) return false;
  const isa::Operand& result = instruction.outputs[0];
  const std::span<const isa::Operand> other_outputs =
      IsDense ? std::span<const isa::Operand>() : instruction.outputs.subspan(1);
  const Reach written = reach_of<IsDense>(instruction, result);
  if (!is_usable(result, written.hull)) return false;
  bool is_ordered = races_.is_clear_for_vector(written.hull, true);
  bool is_apart = true;
  bool is_defined = true;
  for (const isa::Operand& dst : other_outputs) {
    if (dst.space == Space::kRegister) continue;
    if (!is_usable(dst, hull_of(dst))) return false;
    is_ordered = is_ordered && races_.is_clear_for_vector(hull_of(dst), true);
  }
  for (const isa::Operand& src : instruction.inputs) {
    if (src.space == Space::kImmediate) continue;
    const Range hull = reach_of<IsDense>(instruction, src).hull;
    if (!is_usable(src, hull)) return false;
    is_ordered = is_ordered && races_.is_clear_for_vector(hull, false);
    is_defined = is_defined && definedness_.has_values(hull);
    is_apart = is_apart && (!hull.meets(written.hull) || (IsDense && hull == written.hull));
  }
  if (!is_on()) return true;

  if (!is_apart && check_overlap(context_, instruction) != nullptr) return false;
  if (is_ordered) {
    const Stamp stamp = races_.stamp_of(instruction);
    const auto record = [&](const isa::Operand& operand, bool writes) __attribute__((always_inline)) {
      if (operand.space != Space::kUnified) return;
      AccessLog& log = races_.log_of(Space::kUnified, isa::Pipe::kVector, writes);
      const Reach reach = reach_of<IsDense>(instruction, operand);
      reach.is_dense ? log.add(reach.hull, stamp) : log.add(operand, stamp);
    };
    for (const isa::Operand& src : instruction.inputs) record(src, false);
    record(result, true);
    for (const isa::Operand& dst : other_outputs) record(dst, true);
  } else {
    races_.read(instruction);
  }
  if (is_defined) {
    for (const isa::Operand& dst : other_outputs) definedness_.note_computed(dst, false);
    const bool is_constant = isa::row_of(instruction.opcode).spread == isa::Spread::kConstant;
    written.is_dense ? definedness_.note_computed(written.hull, is_constant)
                     : definedness_.note_computed(result, is_constant);
  } else {
    taints_.clear();
    definedness_.read(instruction, taints_);
  }
  return true;
}

bool Checker::read_quickly(const isa::Instruction& instruction) {
  if (instruction.dense_lanes != 0) return read_by_hulls<true>(instruction);
  const isa::OpcodeRow& row = isa::row_of(instruction.opcode);
  const bool is_common = row.family == isa::Family::kLanewise || row.family == isa::Family::kReduction ||
                         row.spread == isa::Spread::kBlock;
  return is_common && read_by_hulls<false>(instruction);
}

}  // namespace belay::check
