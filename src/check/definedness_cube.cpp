// The cube's instructions, apart from its plain copies. Nothing is worked out unless a source is undefined in part.
#include "base/arithmetic.h"
#include "check/cube_layouts.h"
#include "check/definedness.h"

namespace belay::check {

void Definedness::cube(Taints& global) {
  const isa::Instruction& instruction = *instruction_;
  if (instruction.opcode == isa::Opcode::kCopyBlocks) return copy(global);
  MmadTaints inputs;
  for (size_t i = 0; i < instruction.inputs.size(); ++i) collect(instruction.inputs[i], inputs[i]);
  global.clear();
  if (!std::ranges::all_of(inputs, &Taints::empty)) global = spread_by_cube(inputs);

  const isa::Operand& dst = instruction.outputs[0];
  if (dst.space == isa::Space::kGlobal) return;
  if (instruction.opcode == isa::Opcode::kMmad && instruction.product->m % isa::kFractalRows != 0) {
    // Kernels move whole fractals, so the rows that fill the last ones are no fault.
    isa::Operand whole = dst;
    whole.lanes = isa::Lanes::rows(dst.lanes.repeats, dst.repeat_stride_bytes);
    if (hull_of(whole).end <= isa::capacity_bytes(dst.space, context_.soc.core())) define(whole);
  }
  write(dst, global, instruction.opcode == isa::Opcode::kFillRows);
  global.clear();
}

Taints Definedness::spread_by_cube(MmadTaints& inputs) {
  const isa::Instruction& instruction = *instruction_;
  Taints& first = inputs[0];
  switch (instruction.opcode) {
    case isa::Opcode::kMmad: return spread_by_mmad(instruction, inputs, *values_.cube, origins);
    case isa::Opcode::kFixpipe: return spread_by_fixpipe(instruction, first, inputs[1]);
    case isa::Opcode::kTransposeFractals: return spread_by_transpose(instruction, first);
    case isa::Opcode::kUnfold:
      for (const auto& [bits, origin] : inputs[1]) {
        const uint64_t head_bits = packed_bits_of(instruction.inputs[0]).end;
        first.push_back({{head_bits + bits.begin, head_bits + bits.end}, origin});
      }
      return spread_by_unfold(instruction, first);
    case isa::Opcode::kWiden:
      for (Taint& taint : first) taint.bits = {taint.bits.begin / 16 * 32, divide_up(taint.bits.end, 16) * 32};
      return first;
    default: throw std::logic_error("no rule says how undefined values pass through this instruction of the cube");
  }
}

}  // namespace belay::check
