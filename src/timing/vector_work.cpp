#include "timing/vector_work.h"

#include <string>

#include "arch/soc.h"
#include "base/arithmetic.h"

namespace belay::timing {
namespace {

using isa::Opcode;
using isa::Operand;

constexpr double kSlowLanesPerCycle = 32;  // Exp, Ln, Sqrt and Div
constexpr double kReductionCyclesPerRepeat = 7;
constexpr double kGatherLanesPerCycle = 5;
constexpr double kSortLanesPerCycle = 2;

// The pages do not say which instructions a high-level call runs. These are the lengths of the usual formulas.
struct Formula {
  std::string_view names;
  uint32_t instructions;
};

constexpr Formula kFormulas[] = {
    {" Log Log2 Log10 Exp Floor Ceil Round Rint Trunc Frac Axpy ClampMax ClampMin Clamp ", 3},
    {" Sigmoid Silu Swish SwiGLU ReGlu Sign Xor Fmod Sinh Cosh AscendQuant AscendDequant AscendAntiQuant ", 6},
    {" Tanh Gelu GeGLU FasterGelu FasterGeluV2 Asinh Acosh Atanh Power ", 12},
    {" Sin Cos SinCos Tan Asin Acos Atan Erf Erfc ", 25},
    {" Lgamma Digamma ", 60},
};
constexpr uint32_t kOtherLaneFormula = 2;
constexpr uint32_t kRowFormula = 10;

double lanes_of(const Operand& operand) { return static_cast<double>(operand.lanes.total_span()); }

double packed_repeats(const Operand& operand) {
  return static_cast<double>(divide_up(operand.lanes.total_span() * operand.lane_bits, 8 * arch::kRepeatBytes));
}

VectorWork formula_work(const isa::Instruction& instruction) {
  VectorWork work{.instructions = instruction.opcode == Opcode::kMapRows ? kRowFormula : kOtherLaneFormula,
                  .is_guessed = true};
  const std::string name = std::string(" ").append(instruction.api).append(" ");
  for (const Formula& formula : kFormulas) {
    if (formula.names.find(name) != std::string_view::npos) work.instructions = formula.instructions;
  }
  for (const auto operands : {instruction.outputs, instruction.inputs}) {
    for (const Operand& operand : operands) work.repeats = std::max(work.repeats, packed_repeats(operand));
  }
  work.repeats *= work.instructions;
  return work;
}

VectorWork lanewise_work(const isa::Instruction& instruction) {
  const Operand& dst = instruction.outputs[0];
  VectorWork work{.repeats = static_cast<double>(dst.lanes.repeats)};
  switch (instruction.opcode) {
    case Opcode::kExp:
    case Opcode::kLn:
    case Opcode::kSqrt:
    case Opcode::kDiv: work.cycles_per_repeat = 8.0 * arch::kRepeatBytes / dst.lane_bits / kSlowLanesPerCycle; break;
    case Opcode::kMulAddDst: work.cycles_per_repeat = 2; break;
    default: break;
  }
  return work;
}

}  // namespace

VectorWork vector_work(const isa::Instruction& instruction) {
  if (isa::is_lanewise(instruction.opcode)) return lanewise_work(instruction);
  if (isa::is_function(instruction.opcode)) return formula_work(instruction);
  const Operand& dst = instruction.outputs[0];
  const auto repeats_read = [&](size_t input) { return static_cast<double>(instruction.inputs[input].lanes.repeats); };
  switch (instruction.opcode) {
    case Opcode::kReducePairs: return {repeats_read(0)};
    case Opcode::kReduceBlocks:
      return {repeats_read(0), instruction.inputs[0].lane_bits == 16 ? kReductionCyclesPerRepeat : 1};
    case Opcode::kReduceRepeats: return {repeats_read(0), kReductionCyclesPerRepeat};
    case Opcode::kReduceAll: return {repeats_read(0) + 1, kReductionCyclesPerRepeat, 2};
    case Opcode::kGatherMask: return {repeats_read(1), 2};
    case Opcode::kGather:
    case Opcode::kScatter: return {lanes_of(instruction.inputs[0]) / kGatherLanesPerCycle};
    case Opcode::kGatherBlocks: return {packed_repeats(dst), 3};
    case Opcode::kSort32:
    case Opcode::kMergeSort: return {lanes_of(dst) / kSortLanesPerCycle};
    default: break;
  }
  double bits = 0;
  for (const Operand& output : instruction.outputs) bits += lanes_of(output) * output.lane_bits;
  return {std::max(1.0, bits / 8 / arch::kRepeatBytes)};
}

}  // namespace belay::timing
