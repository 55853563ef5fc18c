#include "timing/vector_work.h"

#include <string>

#include "arch/soc.h"
#include "base/arithmetic.h"

namespace belay::timing {
namespace {

using isa::Operand;

double lanes_of(const Operand& operand) { return static_cast<double>(operand.lanes.total_span()); }

double packed_repeats(const Operand& operand) {
  return static_cast<double>(divide_up(operand.lanes.total_span() * operand.lane_bits, 8 * arch::kRepeatBytes));
}

VectorWork formula_work(const isa::Instruction& instruction) {
  VectorWork work{.instructions = instruction.mode, .is_guessed = true};
  for (const auto operands : {instruction.outputs, instruction.inputs}) {
    for (const Operand& operand : operands) work.repeats = std::max(work.repeats, packed_repeats(operand));
  }
  work.repeats *= work.instructions;
  return work;
}

}  // namespace

VectorWork vector_work(const isa::Instruction& instruction) {
  using enum isa::Cost::Per;
  const auto [per, cycles] = isa::row_of(instruction.opcode).cost;
  const Operand& dst = instruction.outputs[0];
  const auto repeats_of = [](const Operand& operand) { return static_cast<double>(operand.lanes.repeats); };
  switch (per) {
    case kRepeat: return {repeats_of(dst), cycles};
    case kRepeatLane: return {repeats_of(dst), cycles * 8 * arch::kRepeatBytes / dst.lane_bits};
    case kSourceRepeat: return {repeats_of(instruction.inputs.back()), cycles};
    case kHalfRepeat: return {repeats_of(instruction.inputs[0]), instruction.inputs[0].lane_bits == 16 ? cycles : 1};
    case kTreeRepeat: return {repeats_of(instruction.inputs[0]) + 1, cycles, 2};
    case kOffset: return {lanes_of(instruction.inputs[0]), cycles};
    case kResult: return {lanes_of(dst), cycles};
    case kPackedRepeat: return {packed_repeats(dst), cycles};
    case kFormulaStep: return formula_work(instruction);
    case kBytes: break;
  }
  double bits = 0;
  for (const Operand& output : instruction.outputs) bits += lanes_of(output) * output.lane_bits;
  return {std::max(1.0, bits / 8 / arch::kRepeatBytes), cycles};
}

}  // namespace belay::timing
