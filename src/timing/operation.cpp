#include "timing/operation.h"

#include <bit>

#include "base/arithmetic.h"
#include "cost/rates.h"
#include "timing/banks.h"

namespace belay::timing {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Operand;
using isa::Pipe;
using isa::Space;

uint64_t alignment_of(uint64_t offset_bytes) { return uint64_t{1} << std::countr_zero(offset_bytes | kLineBytes); }

Rows rows_of(const Operand& side, bool converts, bool loads) {
  Rows rows{.count = side.lanes.repeats, .bytes = side.lanes.per_repeat, .pitch_bytes = side.repeat_stride_bytes};
  // A transposing load runs along the source's columns.
  if (side.block_lanes_log2 != Operand::kOneBlock && side.block_stride_bytes > side.repeat_stride_bytes) {
    rows = {divide_up(rows.bytes, side.block_lanes()), rows.count * side.block_lanes(), side.block_stride_bytes};
  }
  if (!converts && rows.pitch_bytes == rows.bytes) rows = {1, rows.total_bytes()};
  // The published times show the pitch's alignment, and of the first row's only whether it is on a block.
  const uint64_t first = rows.count == 1 ? side.address : side.address % arch::kBlockBytes;
  rows.alignment_bytes = alignment_of(first | (rows.count == 1 ? 0 : rows.pitch_bytes));
  rows.role = side.buffer.role;
  rows.bypasses_l2 = (side.caching & (loads ? isa::kLoadsBypassL2 : isa::kStoresBypassL2)) != 0;
  rows.is_staggered = (side.caching & isa::kStaggeredLoads) != 0;
  return rows;
}

void describe_transfer(const Instruction& instruction, const Operand& side, Operation& operation) {
  const Space dst = instruction.outputs[0].space;
  operation.action = dst == Space::kUnified                   ? Action::kLoadToUb
                     : dst != Space::kGlobal                  ? Action::kLoadToCube
                     : instruction.opcode == Opcode::kFixpipe ? Action::kWriteOut
                                                              : Action::kStore;
  operation.rows = rows_of(side, instruction.opcode == Opcode::kCopyBlocks, is_load(operation.action));
  operation.amount = static_cast<double>(operation.rows.total_bytes());
}

// In multiplications of halves, which float32 costs four of on A2 and sixteen of on the 950.
double product_amount(const Instruction& instruction, arch::Arch arch) {
  const isa::Product& product = *instruction.product;
  const DataType type = instruction.inputs[0].type;
  const uint64_t k = round_up(product.is_sparse ? divide_up(product.k, 2) : product.k, isa::fractal_columns(type));
  const auto count =
      static_cast<double>(round_up(product.m, isa::kFractalRows) * round_up(product.n, isa::kResultColumns) * k);
  const cost::Rates& rates = cost::rates_of(arch);
  return count * rates.half_macs_per_cycle / rates.macs_per_cycle(size_bits(type), product.hf32_dropped_bits != 0);
}

// How much work an instruction is for the vector unit.
struct VectorWork {
  double repeats = 0;
  double cycles_per_repeat = 1;  // as documented for A2 and A3
  uint32_t instructions = 1;
  bool is_guessed = false;
};

double lanes_of(const Operand& operand) { return static_cast<double>(operand.lanes.total_span()); }

double packed_repeats(const Operand& operand) {
  return static_cast<double>(divide_up(operand.lanes.total_span() * operand.lane_bits, 8 * arch::kRepeatBytes));
}

VectorWork formula_work(const Instruction& instruction) {
  VectorWork work{.instructions = instruction.mode, .is_guessed = true};
  for (const auto operands : {instruction.outputs, instruction.inputs}) {
    for (const Operand& operand : operands) work.repeats = std::max(work.repeats, packed_repeats(operand));
  }
  work.repeats *= work.instructions;
  return work;
}

VectorWork vector_work(const Instruction& instruction) {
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

void describe_work(const Instruction& instruction, const arch::Core& core, Operation& operation) {
  const Operand& dst = instruction.outputs[0];
  for (const Operand& operand : instruction.inputs) operation.reads.add(Places::of(operand));
  for (const Operand& operand : instruction.outputs) operation.writes.add(Places::of(operand));
  operation.l1_banks = l1_banks(instruction, core);
  operation.unit_flag = instruction.unit_flag;
  if (instruction.unit_flag != 0)
    operation.l0c_address = (instruction.opcode == Opcode::kMmad ? dst : instruction.inputs[0]).address;

  operation.is_guessed = instruction.opcode == Opcode::kUnfold ||
                         (instruction.opcode == Opcode::kCopy && instruction.mode == isa::kPartOfAxes);

  if (const Operand* side = global_side(instruction)) return describe_transfer(instruction, *side, operation);
  if (instruction.opcode == Opcode::kMmad) {
    operation.action = Action::kProduct;
    operation.amount = product_amount(instruction, core.arch);
  } else if (instruction.opcode == Opcode::kSpoil) {
    operation.action = Action::kVector;
    operation.instructions = 0;
  } else if (instruction.pipe == Pipe::kVector) {
    const VectorWork work = vector_work(instruction);
    const BankConflicts conflicts = ub_conflicts(instruction, core.arch);
    operation.action = Action::kVector;
    operation.amount = work.repeats * work.cycles_per_repeat;
    operation.conflict_amount = operation.amount * (conflicts.turns - 1) + work.repeats * conflicts.stall_cycles;
    operation.instructions = work.instructions;
    operation.is_guessed = work.is_guessed;
  } else {
    operation.action = dst.space == Space::kL0A                                  ? Action::kLoadL0A
                       : dst.space == Space::kL0B                                ? Action::kLoadL0B
                       : dst.space == Space::kL1 || dst.space == Space::kUnified ? Action::kMoveOnChip
                                                                                 : Action::kLoadTable;
    operation.amount = static_cast<double>(dst.lanes.total_span() * dst.lane_bits) / 8;
  }
}

void describe_order(const Instruction& instruction, Operation& operation) {
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::kBarrier) return;
  if (opcode == Opcode::kCacheFlush || opcode == Opcode::kCrossCore) {
    operation.action = opcode == Opcode::kCacheFlush ? Action::kScalarMiss : Action::kScalarAccess;
    operation.pipe = Pipe::kScalar;
    operation.amount = 1;
    return;
  }
  operation.action = opcode == Opcode::kSetFlag || opcode == Opcode::kQueueSignal ? Action::kSignal : Action::kWait;
  operation.signalling = opcode == Opcode::kSetFlag || opcode == Opcode::kWaitFlag ? Signalling::kFlag
                         : instruction.event >= isa::kFirstLibrarySlot             ? Signalling::kLibrary
                                                                                   : Signalling::kQueue;
  operation.other_pipe = instruction.other_pipe;
  operation.event = instruction.event;
  operation.awaits_only_buffer = opcode == Opcode::kQueueWait && instruction.mode == isa::kOnlyBuffer;
}

}  // namespace

Operation operation_of(const Instruction& instruction, const arch::Core& core) {
  Operation operation{.pipe = instruction.pipe, .api = instruction.api, .where = instruction.where};
  if (instruction.outputs.empty()) {
    describe_order(instruction, operation);
  } else {
    describe_work(instruction, core, operation);
  }
  return operation;
}

uint64_t fingerprint(const Instruction& instruction) {
  const auto byte = [](auto value, int index) { return static_cast<uint64_t>(value) << 8 * index; };
  uint64_t hash =
      mixed_into(fingerprint(instruction.api, instruction.where),
                 byte(instruction.opcode, 0) | byte(instruction.pipe, 1) | byte(instruction.other_pipe, 2) |
                     byte(instruction.mode, 3) | byte(instruction.unit_flag, 4) | byte(instruction.event, 5));
  if (instruction.product != nullptr) hash = mixed_into(hash, instruction.product->hf32_dropped_bits);
  for (const auto operands : {instruction.outputs, instruction.inputs}) {
    for (const Operand& operand : operands) {
      if (operand.space == Space::kImmediate) continue;
      const uint64_t place = operand.space == Space::kGlobal
                                 ? operand.buffer.begin + std::countr_zero(operand.address | kLineBytes)
                                 : operand.address;
      // Each value has its own odd factor, so that the products do not wait for one another.
      hash = mixed_into(
          hash, place * 0xD6E8FEB86659FD93 + operand.lanes.repeats * 0xA0761D6478BD642F +
                    operand.lanes.per_repeat * 0xE7037ED1A0B428DB + operand.lanes.in_last * 0x8EBC6AF09C88C6E3 +
                    operand.block_stride_bytes * 0x589965CC75374CC3 + operand.repeat_stride_bytes * 0x1D8E4E27C47D124F +
                    (byte(operand.space, 0) | byte(operand.type, 1) | byte(operand.caching, 2)));
    }
  }
  return hash;
}

}  // namespace belay::timing
