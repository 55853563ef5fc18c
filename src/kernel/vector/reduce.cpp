// Where the results of each kind of reduction go.
#include <algorithm>

#include "base/arithmetic.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

using isa::ReduceResult;
using isa::Reduction;
using isa::SumOrder;

// One result for each `group` lanes.
Lanes group_lanes(const Core& core, const Lanes& lanes, uint64_t group, uint64_t per_repeat) {
  if (core.has(arch::kReducesEmptyGroups)) return Lanes::rows(lanes.repeats, per_repeat / group);
  if (!lanes.has_holes) return {lanes.repeats, divide_up(lanes.per_repeat, group), divide_up(lanes.in_last, group)};
  uint64_t groups = 0;
  for (uint64_t lane = 0; lane < lanes.per_repeat; ++lane)
    groups |= static_cast<uint64_t>(lanes.is_active(lane)) << lane / group;
  return Lanes::masked(lanes.repeats, groups, 0);
}

uint64_t result_lanes(Reduction reduction, ReduceResult result, DataType type) {
  if (reduction == Reduction::kSum || result == ReduceResult::kValue) return 1;
  return result == ReduceResult::kIndex ? std::max<uint64_t>(1, sizeof(uint32_t) / size_bytes(type)) : 2;
}

SumOrder order_of_counted_sum(const Core& core, const Operand& source) {
  if (core.has(arch::kSumAccumulator)) return SumOrder::kSequence;
  const bool is_short = size_bytes(source.type, source.lanes.total_span()) <= arch::kSumByLanesBytes[core.soc().arch()];
  return is_short ? SumOrder::kByLanes : SumOrder::kTree;
}

}  // namespace

void reduce(const char* api, SourceLocation where, Reducing how, uint64_t low, const uint64_t* bits, int64_t repeats,
            int64_t dst_repeat_stride, int64_t src_block_stride, int64_t src_repeat_stride, Brief dst_brief,
            Brief src_brief, Brief scratch) {
  const Call call{api, where};
  const auto [opcode, reduction, result, form] = how;
  const Extent extent{form, low, bits, repeats};
  const View dst = view_of(dst_brief);
  const Strided src{view_of(src_brief), src_block_stride, src_repeat_stride};
  const View work = view_of(scratch);
  Core& core = Core::current();
  const DataType type = src.view.type;
  const uint64_t per_repeat = lanes_per_repeat(type, type);
  const bool reduces_all = opcode == Opcode::kReduceAll;
  const Lanes lanes = resolve(core, call, extent, per_repeat, reduces_all ? INT32_MAX : arch::kMaxRepeats);
  if (lanes.empty() || core.skips_vector_work()) return;
  core.require_same_type(call, dst, src.view);
  core.require_same_type(call, dst, work);
  if (opcode == Opcode::kReducePairs && reduction != Reduction::kSum)
    core.fail(call, rule::kParamRange, "{} takes only ReduceType::SUM", call.api);
  const Operand source = strided(core, src, lanes, per_repeat);

  uint64_t unit_lanes = result_lanes(reduction, result, type);
  Lanes written = Lanes::rows(reduces_all ? 1 : lanes.repeats, unit_lanes);
  if (opcode == Opcode::kReducePairs || opcode == Opcode::kReduceBlocks) {
    const uint64_t group = opcode == Opcode::kReducePairs ? 2 : source.block_lanes();
    unit_lanes = per_repeat / group;
    written = group_lanes(core, lanes, group, per_repeat);
  }
  // The count form of ReduceSum may add in an accumulator; the others keep each whole repeat's result in the
  // work buffer.
  const bool is_count_form =
      extent.form == Extent::Form::kCount || (reduces_all && extent.form == Extent::Form::kRegister);
  const SumOrder order = reduces_all && reduction == Reduction::kSum && is_count_form
                             ? order_of_counted_sum(core, source)
                             : SumOrder::kTree;
  const bool accumulates = order != SumOrder::kTree;
  const uint64_t whole_repeats = is_count_form ? std::max<uint64_t>(1, lanes.total_span() / per_repeat) : lanes.repeats;
  Operand outputs[] = {core.operand(dst, written), register_operand(isa::kReduceValueRegister, 2 * sizeof(uint32_t)),
                       core.operand(work, Lanes::rows(1, whole_repeats * (reduction == Reduction::kSum ? 1 : 2)))};
  outputs[0].repeat_stride_bytes =
      core.within(call, "dstRepStride", dst_repeat_stride, UINT16_MAX) * size_bytes(type, unit_lanes);
  outputs[0].alignment_bytes =
      static_cast<uint8_t>(std::min<uint64_t>(size_bytes(type, unit_lanes), arch::kBlockBytes));
  isa::Instruction instruction =
      instruction_for(call, opcode, Pipe::kVector, {outputs, reduces_all && !accumulates ? 3U : 2U}, {&source, 1});
  instruction.reduction = reduction;
  instruction.mode = static_cast<uint8_t>(result);
  instruction.sum_order = order;
  core.issue(instruction);
}

void read_reduce_register(const Call& call, bool index, DataType type, void* value) {
  const uint64_t bytes = std::min<uint64_t>(size_bytes(type), sizeof(uint32_t));
  load(call, {.address = index ? isa::kReduceIndexRegister : isa::kReduceValueRegister, .space = Space::kRegister},
       value, bytes);
}

}  // namespace belay::kernel
